package command_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/common/trace"
	"github.com/gputrace/gputrace/testing/scenario"
	"github.com/gputrace/gputrace/testing/sim"
)

func recordedBytes(t *testing.T) []byte {
	t.Helper()
	a := scenario.Adapters(t)[0]
	data, err := os.ReadFile(scenario.Record(t, a.Runtime, work(t, a)...).Trace.Processes[0].Path)
	require.NoError(t, err)
	return data
}

func traceOf(t *testing.T, files ...[]byte) string {
	t.Helper()
	dir := t.TempDir()
	for i, data := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, string(rune('a'+i))+trace.Extension), data, 0o600))
	}
	return dir
}

func TestATraceThatCannotBeReadGetsOneLine(t *testing.T) {
	tooNew := recordedBytes(t)
	tooNew[8] = 99
	for cause, path := range map[string]string{
		"no such file or directory":                         "absent.trace",
		"no process was traced there":                       traceOf(t),
		"not a gputrace file":                               traceOf(t, []byte("PK\x03\x04 some other archive")),
		"a newer gputrace: its format is version 99":        traceOf(t, tooNew),
		"damaged: it does not say which process it is from": traceOf(t, recordedBytes(t)[:100]),
	} {
		for _, command := range []string{"report", "dump"} {
			requireOneLine(t, run(t, sim.Runtime{}, "", command, path), 1, cause)
		}
	}
}

func TestWhatIsIntactIsStillRead(t *testing.T) {
	whole := recordedBytes(t)
	want := scenario.Output(t, "dump", traceOf(t, whole))

	beside := run(t, sim.Runtime{}, "", "dump", traceOf(t, whole, nil))
	require.Equal(t, want, beside.stdout)
	require.Regexp(t, `^gputrace: .*b\.gputrace: not a gputrace file: it is empty.*\n$`, beside.stderr)

	// The last chunk says that the process exited.
	cut := run(t, sim.Runtime{}, "", "dump", traceOf(t, whole[:len(whole)-10]))
	require.Equal(t, strings.Count(want, "\n"), strings.Count(cut.stdout, "\n"))
	require.Contains(t, cut.stderr, "damaged: the file is cut short; the rest was read")
	require.Zero(t, cut.status)
}

func TestApisListsEveryFunction(t *testing.T) {
	count := func(args ...string) int {
		return strings.Count(scenario.Output(t, append([]string{"apis"}, args...)...), "\n")
	}
	require.Equal(t, []int{728, 246, 482, 157}, []int{count(), count("--runtime", "HSA"), count("--runtime=levelzero"), count("zes*", "--runtime", "levelzero") - count("zeSampler*")})
	require.Regexp(t, `^\d+  levelzero  ze_result_t zeInit\(ze_init_flags_t flags\)\n$`, scenario.Output(t, "apis", "-l", "zeInit"))
}

func TestShellsCanComplete(t *testing.T) {
	for _, shell := range []string{"bash", "zsh", "fish"} {
		require.Contains(t, scenario.Output(t, "completion", shell), "__complete")
	}
	require.Contains(t, scenario.Output(t, "__complete", "record", "--include", "zeMemAllocD"), "zeMemAllocDevice\n")
	require.Contains(t, scenario.Output(t, "__complete", "dump", "--format", ""), "jsonl\n")
}
