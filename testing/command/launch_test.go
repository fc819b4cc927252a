package command_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/testing/scenario"
	"github.com/gputrace/gputrace/testing/sim"
	"github.com/gputrace/gputrace/testing/testenv"
)

// install copies the installed tree, and returns the copy's command and its agent's folder.
func install(t *testing.T) (command, agent string) {
	t.Helper()
	prefix := filepath.Join(t.TempDir(), "prefix")
	testenv.Output(t, exec.Command("cp", "-rL", "--no-preserve=ownership", filepath.Join(testenv.File(t, scenario.Installed), "../.."), prefix))
	prefix, err := filepath.EvalSymlinks(prefix)
	require.NoError(t, err)
	return prefix + "/bin/gputrace", prefix + "/lib/gputrace"
}

func TestAnInstalledAgentIsUsedOnlyByTheCommandThatCameWithIt(t *testing.T) {
	for name, c := range map[string]struct {
		change string
		used   bool
	}{
		"its own":               {"true", true},
		"of another build":      {"rm SHA256SUMS && echo other >SHA256SUMS", false},
		"from before they said": {"rm -f SHA256SUMS", false},
	} {
		t.Run(name, func(t *testing.T) {
			command, agent := install(t)
			testenv.Output(t, exec.Command("env", "-C", agent, "sh", "-c", c.change))
			r := sim.Runtime{}.With("XDG_CACHE_HOME=" + t.TempDir())
			dir := strings.TrimSpace(testenv.Output(t, r.Command(command, "env", "--agent-dir")))
			require.Equal(t, c.used, dir == agent, dir)
			testenv.Output(t, exec.Command("env", "-C", dir, "sha256sum", "--check", "SHA256SUMS"))
		})
	}
}

func TestAScriptWithNoInterpreterLineRunsInTheShellButABinaryDoesNot(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("script", []byte(`printf '[%s]' "$0" "$@"; exit 3`+"\n\x00"), 0o700))
	o := run(t, sim.Runtime{}, "", "record", "--", "./script", "a b", "-c")
	require.Equal(t, "[./script][a b][-c]", o.stdout, o.stderr)
	require.Equal(t, 3, o.status)

	require.NoError(t, os.WriteFile("foreign", []byte("\x7fELF\x02\x01\x01\x00\n"), 0o700))
	requireOneLine(t, run(t, sim.Runtime{}, "", "record", "--", "./foreign"), 126, "exec format error")
}

// countsSignals prints a line for each SIGUSR1 until it gets SIGUSR2.
const countsSignals = `trap 'echo one' USR1; trap 'exit 0' USR2; echo ready; while :; do :; done`

func TestASignalToTheGroupComesOnceWithNothingOnThePath(t *testing.T) {
	run := scenario.New(t)
	run.Start(t, sim.Runtime{}, "env", "PATH=", testenv.File(t, scenario.Installed), "record", "-o", run.Dir, "--", "/bin/sh", "-c", countsSignals)
	run.AwaitOutput(t, "ready")
	// The launcher is held until the program has taken the signal, with which a second one could merge.
	require.NoError(t, run.Cmd.Process.Signal(syscall.SIGSTOP))
	require.NoError(t, run.SignalGroup(syscall.SIGUSR1))
	run.AwaitOutput(t, "one")
	require.NoError(t, run.Cmd.Process.Signal(syscall.SIGCONT))
	require.NoError(t, run.Cmd.Process.Signal(syscall.SIGUSR2))
	require.Equal(t, "ready\none\n", run.Wait(t).Stdout)
}

func TestRecordSaysSoIfSignalsMayComeTwice(t *testing.T) {
	command, agent := install(t)
	require.NoError(t, os.Remove(agent+"/signal-witness"))
	t.Chdir(t.TempDir())
	out, err := sim.Runtime{}.Command(command, "record", "--", "echo", "started").CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Contains(t, string(out), "may reach the program twice")
	require.Contains(t, string(out), "started")
}
