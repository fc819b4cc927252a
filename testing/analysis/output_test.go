package analysis_test

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	pretty "github.com/jedib0t/go-pretty/v6/text"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/gputrace/gputrace/testing/scenario"
	"github.com/gputrace/gputrace/testing/sim"
	"github.com/gputrace/gputrace/testing/testenv"
)

func gputrace(t *testing.T, args ...string) *exec.Cmd {
	return scenario.Command(t, sim.Runtime{}.With("TERM=xterm", "NO_COLOR="), args...)
}

func someTrace(t *testing.T) string {
	r := vendors(t)[1]
	return record(t, r, "--", sample(t, r, "habits"), "launch-bound")
}

func startOnTerminal(t *testing.T, cmd *exec.Cmd) *os.File {
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 80})
	require.NoError(t, err)
	t.Cleanup(func() { _ = terminal.Close() })
	return terminal
}

// onTerminal returns what a command shows on a terminal of 80 columns.
func onTerminal(t *testing.T, cmd *exec.Cmd) string {
	shown, _ := io.ReadAll(startOnTerminal(t, cmd)) // A terminal ends with an error.
	_ = cmd.Wait()
	return strings.ReplaceAll(string(shown), "\r\n", "\n")
}

func TestTheSummaryOfARecordingFitsATerminal(t *testing.T) {
	r := vendors(t)[0].With("TERM=xterm", "NO_COLOR=")
	cmd := scenario.Command(t, r, "record", "-o", "run", "--", sample(t, r, "train"))
	cmd.Dir = t.TempDir()
	shown := onTerminal(t, cmd)
	require.Contains(t, shown, "\x1b[1mKernels")
	lines := strings.Split(pretty.StripEscape(shown), "\n")
	require.LessOrEqual(t, len(lines), 60, shown)
	for _, line := range lines {
		require.LessOrEqual(t, len(line), 80, line)
	}
	require.Regexp(t, `(?s)Kernels.*Copies.*Devices.*Host calls.*Findings`, shown)
}

func TestColourIsOnlyForATerminalThatWantsIt(t *testing.T) {
	dir := someTrace(t)
	require.Contains(t, onTerminal(t, gputrace(t, "report", dir)), "\x1b[1m")
	require.NotContains(t, scenario.Output(t, "report", dir), "\x1b")
	declined := gputrace(t, "report", dir)
	declined.Env = append(declined.Env, "NO_COLOR=1")
	require.NotContains(t, onTerminal(t, declined), "\x1b[1m")
}

func TestAPageIsKeptOffATerminal(t *testing.T) {
	cmd := gputrace(t, "report", someTrace(t), "--format", "html")
	require.Equal(t, "gputrace: this format is not for a terminal; name a file with -o, or use a pipe\n", onTerminal(t, cmd))
	require.Equal(t, 1, cmd.ProcessState.ExitCode())
}

func TestTheFormatFollowsTheOutputsNameUnlessGiven(t *testing.T) {
	dir := someTrace(t)
	for _, c := range []struct{ command, name, flag, begins string }{
		{"report", "a.csv", "--table=kernels", "name,launches,"},
		{"report", "a.JSON", "--top=1", "{"},
		{"report", "a.json", "--format=text", dir},
		{"dump", "a.jsonl", "--to=1s", `{"kind":`},
	} {
		path := filepath.Join(t.TempDir(), c.name)
		require.Empty(t, scenario.Output(t, c.command, dir, "-o", path, c.flag))
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		require.True(t, bytes.HasPrefix(content, []byte(c.begins)), "%v gave %.40s", c, content)
	}
}

func TestAClosedPipeEndsQuietly(t *testing.T) {
	cmd := exec.Command("sh", "-c", `"$0" dump "$1" | head -n 1 >/dev/null`, testenv.File(t, scenario.Installed), someTrace(t))
	output, err := cmd.CombinedOutput()
	require.NoError(t, err)
	require.Empty(t, string(output))
}

func TestAFailedWriteLeavesTheFileAsItWas(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	require.NoError(t, os.WriteFile(path, []byte("earlier"), 0o600))
	cmd := exec.Command("sh", "-c", `ulimit -f 8 && exec "$0" dump "$1" -o "$2"`, testenv.File(t, scenario.Installed), someTrace(t), path)
	output, err := cmd.CombinedOutput()
	require.Error(t, err)
	require.Equal(t, "gputrace: cannot write "+path+": file too large\n", string(output))
	left, _ := filepath.Glob(path + "*")
	require.Equal(t, []string{path}, left)
	content, _ := os.ReadFile(path)
	require.Equal(t, "earlier", string(content))
}

func TestAPrivateFileThatIsReplacedStaysPrivate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	scenario.Output(t, "report", someTrace(t), "-o", path)
	info, err := os.Stat(path)
	require.NoError(t, err)
	require.Positive(t, info.Size())
	require.Equal(t, os.FileMode(0o600), info.Mode())
}

func TestLongWorkShowsProgress(t *testing.T) {
	// The work lasts as long as nobody reads from this pipe, which is full.
	page, output, err := os.Pipe()
	require.NoError(t, err)
	defer page.Close()
	room, err := unix.FcntlInt(output.Fd(), unix.F_GETPIPE_SZ, 0)
	require.NoError(t, err)
	_, err = output.Write(make([]byte, room))
	require.NoError(t, err)

	cmd := gputrace(t, "report", someTrace(t), "--format", "html")
	cmd.Stdout = output
	terminal := startOnTerminal(t, cmd)
	require.NoError(t, output.Close())
	defer time.AfterFunc(scenario.Patience, func() { _ = cmd.Process.Kill() }).Stop()
	for shown, piece := "", make([]byte, 256); !strings.Contains(shown, "Reading"); {
		n, err := terminal.Read(piece)
		require.NoError(t, err, "it ended with no bar: %s", shown)
		shown += string(piece[:n])
	}
	written, err := io.ReadAll(page)
	require.NoError(t, err)
	require.NoError(t, cmd.Wait())
	require.Contains(t, string(written), "</html>")
}

func TestABadFlagGetsOneLineThatNamesTheCause(t *testing.T) {
	dir := someTrace(t)
	for flag, says := range map[string]string{
		"--from=5": "number and its unit", "--from=1h": "lasts only", "--to=0": "leaves nothing", "--rank=3-1": "rising range",
		"--rank=1": "no ranks", "--device=7": "it has [levelzero:0]", "--top=-1": "above 0", "--table=kernel": "choose from kernels",
		"--format=xml": "choose from text", "-o=" + dir + "/absent/out": "no such file",
	} {
		output, err := gputrace(t, "report", dir, flag).CombinedOutput()
		require.Error(t, err, flag)
		require.Regexp(t, `^gputrace: [^\n]*\n$`, string(output))
		require.Contains(t, string(output), says)
	}
}
