// Package scenario runs the installed gputrace command on programs over simulated GPUs, for tests.
package scenario

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/common/trace"
	"github.com/gputrace/gputrace/common/trace/tracetest"
	"github.com/gputrace/gputrace/testing/sim"
	"github.com/gputrace/gputrace/testing/testenv"
)

// Installed is the path in the workspace of the command, in an installed tree that this package brings along.
const Installed = "tools/gputrace/prefix/bin/gputrace"

// Command returns gputrace with arguments, on a runtime.
func Command(tb testing.TB, r sim.Runtime, args ...string) *exec.Cmd {
	tb.Helper()
	return r.Command(testenv.File(tb, Installed), args...)
}

// Output runs gputrace with no GPU, requires success, and returns its standard output.
func Output(tb testing.TB, args ...string) string {
	tb.Helper()
	return testenv.Output(tb, Command(tb, sim.Runtime{}, args...))
}

// Run is one run of `gputrace record`.
type Run struct {
	// Cmd is the launcher, in a process group of its own.
	Cmd *exec.Cmd
	// Dir is the trace.
	Dir string

	// Wait sets these.
	Stdout, Stderr string
	// Read sets these.
	Trace   *trace.Trace
	Records Records
	Ledger  *sim.Ledger

	scratch string
}

// Record runs `gputrace record --quiet -o DIR ARGS...`, requires success and no misuse of the GPU, and reads the trace.
func Record(tb testing.TB, r sim.Runtime, args ...string) *Run {
	tb.Helper()
	run := Start(tb, r, args...).Wait(tb)
	require.True(tb, run.Cmd.ProcessState.Success(), "%v: %s\n%s%s", args, run.Cmd.ProcessState, run.Stdout, run.Stderr)
	require.Empty(tb, run.Read(tb).Ledger.Misuses)
	return run
}

// Start starts `gputrace record --quiet -o DIR ARGS...` with a ledger. The end of the test kills what is left of it.
func Start(tb testing.TB, r sim.Runtime, args ...string) *Run {
	tb.Helper()
	run := New(tb)
	return run.Start(tb, r, testenv.File(tb, Installed), append([]string{"record", "--quiet", "-o", run.Dir}, args...)...)
}

// New returns a run for [Run.Start]. Its Dir is absent, in a directory where the test may keep other files.
func New(tb testing.TB) *Run {
	tb.Helper()
	run := &Run{scratch: tb.TempDir()}
	run.Dir = run.path("trace")
	return run
}

// Start starts any command with a ledger. The end of the test kills what is left of it.
func (run *Run) Start(tb testing.TB, r sim.Runtime, program string, args ...string) *Run {
	tb.Helper()
	run.create(tb, "ledger")
	run.Cmd = r.WithLedger(run.path("ledger")).Command(program, args...)
	// With files rather than pipes, a child that outlives the program does not hold up Wait.
	run.Cmd.Stdout, run.Cmd.Stderr = run.create(tb, "stdout"), run.create(tb, "stderr")
	run.Cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	require.NoError(tb, run.Cmd.Start())
	tb.Cleanup(func() { _ = run.SignalGroup(syscall.SIGKILL) })
	return run
}

func (run *Run) path(name string) string { return filepath.Join(run.scratch, name) }

func (run *Run) create(tb testing.TB, name string) *os.File {
	tb.Helper()
	file, err := os.Create(run.path(name))
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = file.Close() })
	return file
}

func (run *Run) content(name string) string {
	content, _ := os.ReadFile(run.path(name)) // Start made it.
	return string(content)
}

// SignalGroup signals the launcher and the program together, as a terminal does.
func (run *Run) SignalGroup(s syscall.Signal) error { return syscall.Kill(-run.Cmd.Process.Pid, s) }

// Patience is how long a test waits for anything before it takes it for a hang.
const Patience = 2 * time.Minute

// AwaitOutput waits until the standard output has some text, and returns it all.
func (run *Run) AwaitOutput(tb testing.TB, text string) string {
	tb.Helper()
	for deadline := time.Now().Add(Patience); ; time.Sleep(time.Millisecond) {
		if stdout := run.content("stdout"); strings.Contains(stdout, text) {
			return stdout
		}
		require.True(tb, time.Now().Before(deadline), "no %q came: %s%s", text, run.content("stdout"), run.content("stderr"))
	}
}

// Wait waits for the launcher, however it ends.
func (run *Run) Wait(tb testing.TB) *Run {
	tb.Helper()
	watchdog := time.AfterFunc(Patience, func() { _ = run.SignalGroup(syscall.SIGKILL) })
	_ = run.Cmd.Wait() // The outcome is in ProcessState.
	run.Stdout, run.Stderr = run.content("stdout"), run.content("stderr")
	require.True(tb, watchdog.Stop(), "it hangs: %s%s", run.Stdout, run.Stderr)
	return run
}

// Read reads and validates the trace, and reads the ledger, as they are now.
func (run *Run) Read(tb testing.TB) *Run {
	tb.Helper()
	run.Trace, run.Records = ReadTrace(tb, run.Dir)
	var err error
	run.Ledger, err = sim.ReadLedger(run.path("ledger"))
	require.NoError(tb, err)
	return run
}

// ReadTrace reads and validates a trace.
func ReadTrace(tb testing.TB, dir string) (*trace.Trace, Records) {
	tb.Helper()
	t, err := trace.Open(dir)
	require.NoError(tb, err)
	records, err := tracetest.Validate(t)
	require.NoError(tb, err)
	return t, records
}

// Records are in order of start.
type Records []*trace.Record

// Where returns the records that keep accepts.
func (rs Records) Where(keep func(*trace.Record) bool) Records {
	return slices.DeleteFunc(slices.Clone(rs), func(r *trace.Record) bool { return !keep(r) })
}

// OfKind returns the records of some kinds.
func (rs Records) OfKind(kinds ...trace.Kind) Records {
	return rs.Where(func(r *trace.Record) bool { return slices.Contains(kinds, r.Kind) })
}

// Named returns the records with any of the names.
func (rs Records) Named(names ...string) Records {
	return rs.Where(func(r *trace.Record) bool { return slices.Contains(names, r.Name) })
}

// Names returns each record's name.
func (rs Records) Names() []string {
	names := make([]string, len(rs))
	for i, r := range rs {
		names[i] = r.Name
	}
	return names
}

// Count returns how many calls, or pieces of work or loss, the records stand for.
func (rs Records) Count() (n int) {
	for _, r := range rs {
		n += int(r.Count)
	}
	return n
}
