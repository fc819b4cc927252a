package robustness_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/common/trace"
	"github.com/gputrace/gputrace/testing/robustness/subject"
	"github.com/gputrace/gputrace/testing/scenario"
	"github.com/gputrace/gputrace/testing/sim"
	"github.com/gputrace/gputrace/testing/testenv"
)

func TestEveryProcessAndThreadIsTracedWhole(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]map[trace.State]int{
		"forks_while_threads_call":           {trace.Exited: 1, trace.Stopped: 15},
		"forks_and_both_exit":                {trace.Exited: 2},
		"starts_programs_while_threads_call": {trace.Exited: 4},
		"execs":                              {trace.Stopped: 1, trace.Exited: 1},
		"waits_for_a_signal":                 {trace.Exited: 1},
		"closes_all_descriptors":             {trace.Exited: 1},
		"overwrites_its_environment":         {trace.Exited: 1},
	} {
		t.Run(name, func(t *testing.T) {
			onEach(t, func(t *testing.T, a scenario.Adapter) {
				run := compare(t, a, subject.Case(t, name)).Succeed(t).RequireWhole(t).RequireTimed(t)
				require.Equal(t, want, states(run.Trace))
				run.RequireTidy(t)
			})
		})
	}
}

func TestTenThousandShortThreadsShareAFewBuffers(t *testing.T) {
	onNewest(t, func(t *testing.T, a scenario.Adapter) {
		run := subject.New(t, a)
		// A buffers file for many more than were alive at once would pass this limit.
		run.Start(t, run.Record(t, "--quiet"), subject.Shell("ulimit -f 32768"), subject.Case(t, "makes_many_threads")).Succeed(t).RequireWhole(t)
		require.Equal(t, 30010, run.Finished(a.Poll).Count())
		require.Empty(t, run.Stderr)
	})
}

func TestADaemonDoesNotHoldUpTheCommandAndIsTracedAfterIt(t *testing.T) {
	t.Parallel()
	for name, argument := range map[string]string{"with its parent's runtime": "inherits", "with its own": ""} {
		t.Run(name, func(t *testing.T) {
			onNewest(t, func(t *testing.T, a scenario.Adapter) {
				run := subject.New(t, a)
				run.Start(t, run.Record(t, "--quiet"), subject.Case(t, "leaves_a_daemon", argument)).Succeed(t).Go(t)
				run.AwaitOutput(t, "done")
				run.AwaitEnd(t)
				require.Equal(t, 1010, run.RequireWhole(t).RequireTimed(t).Finished(a.Poll).Count())
			})
		})
	}
}

func TestCallsFromASignalHandlerAreRecordedOrCounted(t *testing.T) {
	onNewest(t, func(t *testing.T, a scenario.Adapter) {
		a.Runtime = a.With("GPUTRACE_SIM_INSTANT=1") // The simulated Intel GPU would take a lock.
		run := compare(t, a, subject.Case(t, "calls_in_a_signal_handler")).Succeed(t)
		// Such a call may overlap the one that it interrupts, which the validator would refuse.
		polls, lost := countRecords(t, run, "a signal handler interrupted the recorder")
		require.Equal(t, run.Tally(t).Polls.Done, polls+lost)
		require.Less(t, lost, polls)
	})
}

func TestARelativeTraceStaysPutWhenTheProgramChangesDirectory(t *testing.T) {
	onNewest(t, func(t *testing.T, a scenario.Adapter) {
		run := subject.New(t, a)
		run.Start(t, []string{"env", "-C", run.Scratch, subject.Gputrace(t), "record", "-o", "trace", "--"}, subject.Case(t, "changes_directory"))
		run.Succeed(t).RequireWhole(t)
	})
}

func TestAProgramThatOverwritesTheToolListIsTracedAndKeepsItsOwn(t *testing.T) {
	t.Parallel()
	for name, tool := range map[string]string{"with a tool": subject.Program(t, "libown_tool.so"), "with nothing": ""} {
		t.Run(name, func(t *testing.T) {
			onEach(t, func(t *testing.T, a scenario.Adapter) {
				run := compare(t, a, subject.Case(t, "overwrites_the_tool_list", tool)).Succeed(t).RequireWhole(t).RequireTimed(t)
				require.Len(t, run.Trace.Processes, 2)
				require.Contains(t, run.Stdout, "tools: "+cmp.Or(tool, "none")+"\n")
				if tool != "" && a.Vendor == sim.VendorHSA {
					require.Equal(t, 2, strings.Count(run.Stdout, "own tool was loaded"))
				}
			})
		})
	}
}

func TestASandboxedProgramWithNoLauncherOnItsHostIsNotKilledForASalvager(t *testing.T) {
	onNewest(t, func(t *testing.T, a scenario.Adapter) {
		run := subject.New(t, a)
		run.OnMachine(t, "MACHINE_NFS="+run.Dir, "MACHINE_HOST=far")
		run.Start(t, run.Record(t, "--quiet"), subject.Case(t, "forbids_new_processes")).Succeed(t).RequireWhole(t).RequireTimed(t)
	})
}

func TestProcessesWithOnePidGetAFileEach(t *testing.T) {
	onNewest(t, func(t *testing.T, a scenario.Adapter) {
		run := subject.New(t, a).OnMachine(t, "MACHINE_PID=7")
		run.Start(t, run.Record(t), []string{"sh", "-c", `"$@" & "$@" & "$@"; wait; "$@"`, "sh"}, subject.Case(t, "calls__exit"))
		run.Wait(t).RequireWhole(t).RequireTimed(t)
		require.Len(t, run.Trace.Processes, 4)
		for _, p := range run.Trace.Processes {
			require.Equal(t, 7, p.PID)
		}
	})
}

func TestAGoProgramKeepsItsSignalHandlers(t *testing.T) {
	onEach(t, func(t *testing.T, a scenario.Adapter) {
		run := compare(t, a, []string{subject.Program(t, "in_go/in_go_/in_go"), subject.Program(t, "libtally.so")})
		require.Contains(t, run.Succeed(t).RequireWhole(t).RequireTimed(t).Stdout, "recovered: runtime error")
	})
}

func TestAPythonPoolThatIsTerminatedLosesNothing(t *testing.T) {
	onNewest(t, func(t *testing.T, a scenario.Adapter) {
		python := filepath.Join(testenv.Installed(t, "python").Prefix, "bin", "python3")
		run := compare(t, a, []string{python, "-IB", subject.Program(t, "pool.py"), subject.Program(t, "libtally.so")})
		require.Equal(t, map[trace.State]int{trace.Stopped: 3}, states(run.Succeed(t).RequireWhole(t).RequireTimed(t).Trace))
	})
}

func TestAProgramThatBringsItsOwnRuntimeIsTraced(t *testing.T) {
	onNewest(t, func(t *testing.T, a scenario.Adapter) {
		const search = "LD_LIBRARY_PATH="
		i := slices.IndexFunc(a.Env, func(pair string) bool { return strings.HasPrefix(pair, search) })
		wheel := t.TempDir()
		require.NoError(t, os.Symlink(a.Env[i][len(search):], filepath.Join(wheel, "runtime")))
		require.NoError(t, exec.Command("cp", "-L", a.Library, wheel).Run())
		a.Env, a.Library = slices.Delete(slices.Clone(a.Env), i, i+1), filepath.Join(wheel, filepath.Base(a.Library))
		compare(t, a, subject.Case(t, "works")).Succeed(t).RequireWhole(t).RequireTimed(t)
	})
}

func TestAProgramWithNoGPURunsAsEverAndLeavesNothing(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"no_gpu", "no_gpu_static", "no_gpu_32"} {
		for _, way := range []string{"audit", "preload"} {
			t.Run(program+"/"+way, func(t *testing.T) {
				run := subject.New(t, scenario.Adapter{}).Setenv("GPUTRACE_LEVELZERO_WAY=" + way)
				run.Start(t, run.Record(t, "--quiet"), []string{subject.Program(t, program)}).Wait(t)
				require.Equal(t, "no GPU here\n", run.Stdout, run.Stderr)
				require.Equal(t, 5, run.Cmd.ProcessState.ExitCode())
				requireWarnings(t, run, "no GPU runtime attached")
				require.NoDirExists(t, run.Dir)
			})
		}
	}
}

func TestA32BitChildSaysNothingOfTheAgentAndItsSiblingIsTraced(t *testing.T) {
	t.Parallel()
	linker := filepath.Join(testenv.Installed(t, "hip").Prefix, "../lib32/ld-linux.so.2") // Its compiler brings one.
	lone := newLoneSite(t)
	for name, gputrace := range map[string][]string{
		"installed":                    {subject.Gputrace(t)},
		"installed in an awkward path": {install(t, filepath.Join(t.TempDir(), "my tools"))},
		"as an auditor":                {"GPUTRACE_LEVELZERO_WAY=audit", subject.Gputrace(t)},
		"alone":                        append(lone.enter(t), lone.command),
	} {
		t.Run(name, func(t *testing.T) {
			onNewest(t, func(t *testing.T, a scenario.Adapter) {
				run := subject.New(t, a).Setenv("SILENT=1")
				// The simulated GPU's own library must stay out of the child.
				script := `LD_PRELOAD=$(echo "$LD_PRELOAD" | tr : '\n' | grep '\(^\|/\)libgputrace[^/]*$' | paste -sd:) "$0" "$1"; shift; exec "$@"`
				run.Start(t, gputrace, []string{"record", "--quiet", "-o", run.Dir, "--", "sh", "-c", script, linker, subject.Program(t, "no_gpu_32_dynamic")},
					subject.Case(t, "works")).Succeed(t).RequireWhole(t)
				require.Equal(t, "no GPU here\n", run.Stdout)
				require.Empty(t, run.Stderr)
			})
		})
	}
}

func TestAnotherTracerSeesWhatItWouldAlone(t *testing.T) {
	onEach(t, func(t *testing.T, a scenario.Adapter) {
		a.Runtime = a.With("LD_PRELOAD=" + subject.Program(t, "libother_tracer.so"))
		run := compare(t, a, subject.Case(t, "works")).Succeed(t).RequireWhole(t).RequireTimed(t)
		require.Contains(t, run.Stdout, "the other tracer saw 1010 polls")
	})
}

func TestUnderTwoGputracesTheInnerHasTheTrace(t *testing.T) {
	onNewest(t, func(t *testing.T, a scenario.Adapter) {
		for name, outer := range map[string]string{"of one installation": subject.Gputrace(t), "of two": install(t, t.TempDir())} {
			t.Run(name, func(t *testing.T) {
				run := subject.New(t, a)
				run.Start(t, []string{outer, "record", "--quiet", "--exclude", a.Poll, "-o", run.Path("outer"), "--"}, run.Record(t, "--quiet"),
					subject.Case(t, "works"))
				run.Succeed(t).RequireWhole(t).RequireTimed(t)
				require.Len(t, run.Trace.Processes, 1)
				requireWarnings(t, run, "another gputrace")
			})
		}
	})
}
