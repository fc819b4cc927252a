package jobs_test

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/common/trace"
	"github.com/gputrace/gputrace/testing/robustness/subject"
	"github.com/gputrace/gputrace/testing/scenario"
)

// sharedBuffers returns the files in shared memory that a trace's processes had.
func sharedBuffers(t *testing.T, dir string) (buffers []string) {
	t.Helper()
	paths, err := trace.Files(dir)
	require.NoError(t, err)
	for _, path := range paths {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		_, name, found := strings.Cut(string(content), "\x00/dev/shm/")
		require.True(t, found)
		name, _, _ = strings.Cut(name, "\x00")
		buffers = append(buffers, "/dev/shm/"+name)
	}
	return buffers
}

func awaitRemoval(t *testing.T, paths ...string) {
	t.Helper()
	require.Eventually(t, func() bool {
		return !slices.ContainsFunc(paths, func(path string) bool {
			_, err := os.Stat(path)
			return err == nil
		})
	}, scenario.Patience, 10*time.Millisecond)
}

func TestTheProgramCannotTellThatASalvagerWaitsForIt(t *testing.T) {
	t.Parallel()
	for _, a := range scenario.NewestAdapters(t) {
		untraced, run := subject.New(t, a), subject.New(t, a)
		untraced.Start(t, subject.Case(t, "looks_for_children")).Wait(t)
		run.OnMachine(t, "MACHINE_NFS="+run.Dir, "MACHINE_HOST=far")
		run.Start(t, run.Record(t, "--quiet"), subject.Case(t, "looks_for_children")).Succeed(t).RequireWhole(t).RequireLike(t, untraced)
	}
}

func TestALaterRunClearsWhatAJobThatWasKilledWholeLeftInSharedMemory(t *testing.T) {
	t.Parallel()
	for name, traceIsKept := range map[string]bool{"into its trace": true, "when its trace is gone": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			killed := newRun(t)
			killed.OnMachine(t, "MACHINE_NFS="+killed.Dir).Start(t, killed.Record(t), subject.Case(t, "hangs")).AwaitOutput(t, "hanging")
			require.NoError(t, killed.SignalGroup(syscall.SIGKILL))
			killed.Wait(t).AwaitEnd(t)
			left, age := sharedBuffers(t, killed.Dir)[0], time.Hour
			if !traceIsKept {
				require.NoError(t, os.RemoveAll(killed.Dir))
				age *= 25
			}
			require.NoError(t, os.Chtimes(left, time.Time{}, time.Now().Add(-age)))

			later := newRun(t)
			later.Start(t, later.Record(t, "--quiet"), []string{"sh", "-c", `until [ -e "$GO" ]; do sleep 0.01; done`})
			awaitRemoval(t, left)
			later.Go(t)
			later.Succeed(t)
			if traceIsKept {
				require.Equal(t, trace.Stopped, killed.RequireWhole(t).Trace.Processes[0].State)
			}
		})
	}
}
