package robustness_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/common/trace"
	"github.com/gputrace/gputrace/testing/robustness/subject"
	"github.com/gputrace/gputrace/testing/scenario"
)

// manyCalls fill several megabytes.
const manyCalls = "600000"

// pollsOnly makes the polls the only records, so that the loss can be held to their number.
func pollsOnly(t *testing.T, run *subject.Run, flags ...string) []string {
	t.Helper()
	return run.Record(t, append(flags, "--quiet", "--no-device", "--include", run.Poll)...)
}

// countRecords requires that all loss has one reason.
func countRecords(t *testing.T, run *subject.Run, reason string) (polls, lost uint64) {
	t.Helper()
	var err error
	run.Trace, err = trace.Open(run.Dir)
	require.NoError(t, err, run.Stderr)
	for r := range run.Trace.Records() {
		if r.Kind == trace.Loss {
			require.Equal(t, reason, r.Name)
			lost += r.Count
		} else if r.Name == run.Poll && !r.Unfinished {
			polls += r.Count
		}
	}
	return polls, lost
}

// requireCounted requires that some polls are in the trace, and that all the rest are counted.
func requireCounted(t *testing.T, run *subject.Run, reason string) {
	t.Helper()
	polls, lost := countRecords(t, run, reason)
	require.Positive(t, polls)
	require.Positive(t, lost)
	// The writer may have caught the thread between storing a record and counting it.
	require.Contains(t, []uint64{0, 1}, polls+lost-run.Tally(t).Polls.Done)
	require.Contains(t, scenario.Output(t, "report", run.Dir), reason)
}

// requireWarnings requires one line on stderr for each pattern.
func requireWarnings(t *testing.T, run *subject.Run, patterns ...string) {
	t.Helper()
	require.Regexp(t, "^gputrace: .*"+strings.Join(patterns, ".*\ngputrace: .*")+".*\n$", run.Stderr)
}

func untraced(t *testing.T, a scenario.Adapter, command ...[]string) *subject.Run {
	t.Helper()
	run := subject.New(t, a)
	run.Go(t)
	return run.Start(t, command...).Wait(t)
}

// install copies the installed tree to a prefix, and returns the command there.
func install(t *testing.T, prefix string) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(prefix, 0o700))
	require.NoError(t, exec.Command("cp", "-rL", filepath.Join(subject.Gputrace(t), "../..")+"/.", prefix).Run())
	require.NoError(t, exec.Command("chmod", "-R", "u+w", prefix).Run())
	return filepath.Join(prefix, "bin", "gputrace")
}

func TestWhenTheFileCannotGrowTheProgramRunsOnAndTheLossIsCounted(t *testing.T) {
	t.Parallel()
	const failed = "the trace could not be written"
	for name, c := range map[string]struct {
		machine, flags, before []string
		warning, reason        string
	}{
		"a full disk":       {machine: []string{"MACHINE_ROOM=1000000"}, warning: "No space left", reason: failed},
		"a quota":           {machine: []string{"MACHINE_ROOM=1000000", fmt.Sprint("MACHINE_ERRNO=", int(syscall.EDQUOT))}, warning: "quota", reason: failed},
		"a file-size limit": {before: subject.Shell("ulimit -f 1953"), warning: "File too large", reason: failed},
		"--max-size":        {flags: []string{"--max-size", "1MB"}, warning: "size limit", reason: "the trace reached its size limit"},
	} {
		t.Run(name, func(t *testing.T) {
			onNewest(t, func(t *testing.T, a scenario.Adapter) {
				run, command := subject.New(t, a).OnMachine(t, c.machine...), subject.Case(t, "works", manyCalls)
				run.Start(t, pollsOnly(t, run, c.flags...), c.before, command).Succeed(t).RequireLike(t, untraced(t, a, command))
				requireWarnings(t, run, c.warning)
				requireCounted(t, run, c.reason)
				require.Empty(t, run.Trace.Problems())
				require.Equal(t, map[trace.State]int{trace.Exited: 1}, states(run.Trace))
				run.RequireTidy(t)
				info, err := os.Stat(run.Trace.Processes[0].Path)
				require.NoError(t, err)
				require.InDelta(t, 920_000, info.Size(), 80_000)
			})
		})
	}
}

func TestDeviceWorkBeforeTheSizeLimitKeepsItsNamesAndTimes(t *testing.T) {
	onNewest(t, func(t *testing.T, a scenario.Adapter) {
		run := subject.New(t, a)
		run.Start(t, run.Record(t, "--max-size", "1 MiB"), subject.Case(t, "works_and_then_polls", manyCalls)).Succeed(t).Read(t)
		require.Len(t, run.Finished(subject.Kernel), 4) // Starting the GPU runs one.
		require.NotEmpty(t, run.Records.OfKind(trace.Loss))
	})
}

func TestAKillOnAFullDiskStillHasEveryCallOrItsCount(t *testing.T) {
	onNewest(t, func(t *testing.T, a scenario.Adapter) {
		run := subject.New(t, a).OnMachine(t, "MACHINE_ROOM=100000")
		run.Start(t, pollsOnly(t, run), subject.Case(t, "works_and_is_killed", manyCalls)).Wait(t)
		requireCounted(t, run, "the trace could not be written")
	})
}

func TestRecordingGoesOnWhenTheDiskHasRoomAgain(t *testing.T) {
	onNewest(t, func(t *testing.T, a scenario.Adapter) {
		run := subject.New(t, a)
		full := run.Path("full")
		run.OnMachine(t, "MACHINE_FULL="+full, "FLAG="+full).Start(t, pollsOnly(t, run), subject.Case(t, "works_through_trouble", manyCalls))
		requireWarnings(t, run.Succeed(t), "No space left")
		requireCounted(t, run, "the trace could not be written")
		polls, _ := countRecords(t, run, "the trace could not be written")
		require.Greater(t, polls, uint64(200_000))
		require.Empty(t, run.Trace.Problems())
	})
}

func TestAStalledFileSystemDelaysTheProgramOnceAndTheLossIsCounted(t *testing.T) {
	onNewest(t, func(t *testing.T, a scenario.Adapter) {
		run := subject.New(t, a)
		stall := run.Path("stall")
		run.OnMachine(t, "MACHINE_STALL="+stall, "FLAG="+stall).Start(t, pollsOnly(t, run), subject.Case(t, "works_through_trouble", manyCalls))
		requireWarnings(t, run.Succeed(t), "does not answer")
		requireCounted(t, run, "the file system stalled")
	})
}

func TestWithNoPlaceForATraceTheProgramRunsOnAndTheLossIsPrinted(t *testing.T) {
	t.Parallel()
	readOnly := func(t *testing.T, dir string) { require.NoError(t, os.Mkdir(dir, 0o500)) }
	for name, c := range map[string]struct {
		before, meanwhile func(*testing.T, *subject.Run)
		warning           string
	}{
		"an unwritable directory": {before: func(t *testing.T, run *subject.Run) { readOnly(t, run.Dir) }, warning: "Permission denied"},
		"an unwritable parent": {before: func(t *testing.T, run *subject.Run) {
			readOnly(t, run.Dir)
			run.Dir = filepath.Join(run.Dir, "below")
		}, warning: "Permission denied"},
		"a disk full from the start": {before: func(t *testing.T, run *subject.Run) { run.OnMachine(t, "MACHINE_ROOM=0") }, warning: "No space left"},
		"a deleted directory": {
			meanwhile: func(t *testing.T, run *subject.Run) { require.NoError(t, os.RemoveAll(run.Dir)) }, warning: "No such file",
		},
	} {
		t.Run(name, func(t *testing.T) {
			onNewest(t, func(t *testing.T, a scenario.Adapter) {
				run, command := subject.New(t, a), subject.Case(t, "works_twice", "200000")
				if c.before != nil {
					c.before(t, run)
				}
				run.Start(t, []string{subject.Program(t, "unprivileged")}, pollsOnly(t, run), command).AwaitOutput(t, "waiting")
				if c.meanwhile != nil {
					c.meanwhile(t, run)
				}
				run.Go(t)
				run.Succeed(t).RequireLike(t, untraced(t, a, command))
				requireWarnings(t, run, c.warning, strconv.FormatUint(run.Tally(t).Polls.Done, 10)+" records were lost")
			})
		})
	}
}

func TestATruncatedTraceIsMendedAndWhatWasCutIsCounted(t *testing.T) {
	t.Parallel()
	for name, size := range map[string]string{"to nothing": "0", "in its records": "-100000"} {
		t.Run(name, func(t *testing.T) {
			onNewest(t, func(t *testing.T, a scenario.Adapter) {
				run := subject.New(t, a)
				run.Start(t, pollsOnly(t, run), subject.Case(t, "works_twice", "200000")).AwaitOutput(t, "waiting")
				run.AwaitFlush(t)
				require.NoError(t, exec.Command("sh", "-c", `truncate -s "$0" "$1"/*`, size, run.Dir).Run())
				run.Go(t)
				requireWarnings(t, run.Succeed(t), "truncated")
				requireCounted(t, run, "the trace file is damaged")
				require.NotEmpty(t, run.Trace.Problems())
			})
		})
	}
}

func TestAKillWithNoRoomForBuffersSaysThatTheEndMayBeMissing(t *testing.T) {
	onNewest(t, func(t *testing.T, a scenario.Adapter) {
		run := subject.New(t, a)
		run.Start(t, pollsOnly(t, run), subject.Shell("ulimit -f 500"), subject.Case(t, "works_and_is_killed", "100")).Wait(t).Read(t)
		require.Equal(t, map[trace.State]int{trace.Unknown: 1}, states(run.Trace))
	})
}

func TestLowLimitsCostNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ outside, inside []string }{
		"on descriptors": {outside: subject.Shell("ulimit -n 16")},
		"on addresses":   {inside: subject.Shell("ulimit -v 400000")}, // The launcher, being Go, needs more.
	} {
		t.Run(name, func(t *testing.T) {
			onNewest(t, func(t *testing.T, a scenario.Adapter) {
				run, command := subject.New(t, a), subject.Case(t, "works")
				run.Start(t, c.outside, run.Record(t), c.inside, command).Succeed(t).RequireWhole(t).RequireTimed(t)
				run.RequireLike(t, untraced(t, a, c.outside, c.inside, command))
				require.Contains(t, run.Stderr, subject.Kernel)
			})
		})
	}
}

func TestEveryPathMayHoldSpacesAndAnyLetter(t *testing.T) {
	onEach(t, func(t *testing.T, a scenario.Adapter) {
		run := subject.New(t, a)
		odd := run.Path(`naïve 路径 'a' "b"`)
		gputrace, program := install(t, odd), filepath.Join(odd, "the prögram")
		require.NoError(t, os.Symlink(subject.Case(t)[0], program))
		run.Dir = filepath.Join(odd, "my träce")
		run.Setenv("HOME="+odd, "TMPDIR="+odd).Start(t, []string{"env", "-C", odd, gputrace, "record", "-o", run.Dir, "--", program, "aborts"})
		require.Equal(t, program, run.Wait(t).RequireWhole(t).RequireTimed(t).Trace.Processes[0].Program)
		run.RequireTidy(t)
	})
}

func TestATraceIsPrivateAndHoldsNoOtherVariableOrArgument(t *testing.T) {
	onNewest(t, func(t *testing.T, a scenario.Adapter) {
		const secret = "hunter2-is-secret"
		run := subject.New(t, a).Setenv("API_TOKEN="+secret, "SLURM_EXPORT_ENV="+secret, "SLURM_JOB_ID=job-4711")
		run.Start(t, subject.Shell("umask 0"), run.Record(t), subject.Case(t, "works_twice", "10", secret)).AwaitOutput(t, "waiting")
		var all []byte
		require.NoError(t, filepath.Walk(run.Dir, func(path string, info os.FileInfo, err error) error {
			require.NoError(t, err)
			require.Zero(t, info.Mode().Perm()&0o077, path)
			content, _ := os.ReadFile(path) // A directory has none.
			all = append(all, content...)
			return nil
		}))
		require.Positive(t, bytes.Count(all, []byte("job-4711")))
		require.Zero(t, bytes.Count(all, []byte(secret)))
	})
}

func TestOnNFSNothingIsMappedAndTheLauncherSalvagesTheBuffers(t *testing.T) {
	onNewest(t, func(t *testing.T, a scenario.Adapter) {
		run := subject.New(t, a)
		run.OnMachine(t, "MACHINE_NFS="+run.Dir).Start(t, run.Record(t), subject.Case(t, "works_twice", "10")).AwaitOutput(t, "waiting")
		live, err := trace.Open(run.Dir)
		require.NoError(t, err)
		maps, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", live.Processes[0].PID))
		require.NoError(t, err)
		require.NotContains(t, string(maps), run.Dir)
		buffers := regexp.MustCompile(`/dev/shm/gputrace-\S+`).FindString(string(maps))
		require.FileExists(t, buffers)

		require.NoError(t, syscall.Kill(live.Processes[0].PID, syscall.SIGKILL))
		run.Wait(t).RequireWhole(t).RequireTimed(t)
		require.Equal(t, map[trace.State]int{trace.Stopped: 1}, states(run.Trace))
		require.NoFileExists(t, buffers)
	})
}

func TestAHostThatCannotSeeTheBuffersStillSeesWhereAJobHangs(t *testing.T) {
	onNewest(t, func(t *testing.T, a scenario.Adapter) {
		run := subject.New(t, a)
		run.Start(t, run.Record(t), subject.Case(t, "hangs")).AwaitOutput(t, "hanging")
		run.Dir = run.WithoutBuffers(t)
		run.Await(t, func(far *trace.Trace) bool { return threadsIn(far, a.Wait) == 2 })
		require.Equal(t, map[trace.State]int{trace.Unknown: 1}, states(run.RequireWhole(t).Trace))
	})
}
