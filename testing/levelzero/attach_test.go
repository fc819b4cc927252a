// Package levelzero_test traces programs on the real Level Zero loaders over the simulated Intel GPU.
package levelzero_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/common/environ"
	"github.com/gputrace/gputrace/common/trace"
	"github.com/gputrace/gputrace/levelzero/launch"
	"github.com/gputrace/gputrace/testing/scenario"
	"github.com/gputrace/gputrace/testing/sim"
	"github.com/gputrace/gputrace/testing/testenv"
)

const (
	appendCopy = "zeCommandListAppendMemoryCopy"
	tick       = 1e9 / 19.2e6 // of the simulated GPU's default clock, in nanoseconds
)

func program(t *testing.T, name string) string {
	t.Helper()
	return testenv.File(t, "testing/programs/levelzero/"+name)
}

func newestLoader(t *testing.T) sim.Runtime {
	t.Helper()
	return sim.LevelZero(t)[1]
}

// byEachWay returns each runtime twice, with either way in forced.
func byEachWay(runtimes ...sim.Runtime) (all []sim.Runtime) {
	for _, r := range runtimes {
		for _, way := range []string{"audit", "preload"} {
			forced := r.With(launch.WayVariable + "=" + way)
			forced.Name += "," + way
			all = append(all, forced)
		}
	}
	return all
}

func requireCopies(t *testing.T, run *scenario.Run, n int) {
	t.Helper()
	require.Empty(t, run.Stderr)
	require.Len(t, run.Records.Named(appendCopy), n)
	require.Len(t, run.MatchLedger(t, run.Ledger.OfKind(sim.KindCopy), tick), n)
}

func TestHoweverAProgramReachesTheLoaderItIsTraced(t *testing.T) {
	for name, args := range map[string][]string{
		"from a library's constructor":        {"early"},
		"from a local plugin that it closes":  {"plugin_host"},
		"from a plugin that binds to its own": {"plugin_host", "deepbind"},
	} {
		t.Run(name, func(t *testing.T) {
			sim.Each(t, byEachWay(sim.LevelZero(t)...), func(t *testing.T, r sim.Runtime) {
				args := append([]string{"--", program(t, "attachment/"+args[0])}, args[1:]...)
				requireCopies(t, scenario.Record(t, r, args...), 5)
			})
		})
	}
}

func TestTheProbeOpensTheLoaderItselfAndCopiesOnEachGPU(t *testing.T) {
	sim.Each(t, byEachWay(sim.LevelZero(t)...), func(t *testing.T, r sim.Runtime) {
		run := scenario.Record(t, r.WithDevices(2), "--", testenv.File(t, "levelzero/probe/gputrace-probe-levelzero"))
		requireCopies(t, run, 4)
		lines := strings.Split(strings.TrimSpace(run.Stdout), "\n")
		require.Len(t, lines, 3)
		require.Contains(t, lines[0], `"version":"`+strings.TrimPrefix(strings.Split(r.Name, ",")[0], "loader-"))
		var gpu struct {
			Ordinal  int
			Verified bool
		}
		require.NoError(t, json.Unmarshal([]byte(lines[2]), &gpu))
		require.Equal(t, 1, gpu.Ordinal)
		require.True(t, gpu.Verified)
	})
}

func TestEachInitialisationLeavesOneWrapper(t *testing.T) {
	r := newestLoader(t)
	two := sim.WithSecondDriver(t, r)
	two.Name = "two drivers"
	sim.Each(t, byEachWay(r, two), func(t *testing.T, r sim.Runtime) {
		run := scenario.Record(t, r, "--", program(t, "attachment/init_drivers"))
		requireCopies(t, run, 10)
		for _, name := range []string{"zeInitDrivers", "zeInit", "zesInit", "zerGetDefaultContext"} {
			require.NotEmpty(t, run.Records.Named(name), name)
		}
	})
}

func TestTheUsersLibraryPathChangesNothing(t *testing.T) {
	r := newestLoader(t).With("ZEL_LIBRARY_PATH=" + testenv.Installed(t, "levelzero_conda").LibDir)
	sim.Each(t, byEachWay(r), func(t *testing.T, r sim.Runtime) {
		requireCopies(t, scenario.Record(t, r, "--", program(t, "attachment/early")), 5)
	})
}

func TestTheProgramsOwnTracerSeesOnlyItsOwnCalls(t *testing.T) {
	var runtimes []sim.Runtime
	for _, r := range sim.LevelZero(t) {
		runtimes = append(runtimes, r.With("ZE_ENABLE_TRACING_LAYER=1"))
	}
	late := newestLoader(t)
	late.Name = "zelEnableTracingLayer"
	sim.Each(t, byEachWay(append(runtimes, late)...), func(t *testing.T, r sim.Runtime) {
		run := scenario.Record(t, r, "--", program(t, "attachment/own_tracer"))
		require.Equal(t, "10 callbacks\n", run.Stdout)
		requireCopies(t, run, 10)
	})
}

func TestTheRealValidationLayerRunsJustWhenItWouldUntraced(t *testing.T) {
	const layer, check = "ZE_ENABLE_VALIDATION_LAYER=1", "ZE_ENABLE_PARAMETER_VALIDATION=1"
	for name, c := range map[string]struct {
		env, wrapper []string
		want         string
	}{
		"not asked for":            {want: "accepted\n"},
		"asked for by the user":    {env: []string{layer, check}, want: "refused\n"},
		"asked for by a script":    {wrapper: []string{"env", layer, check}, want: "refused\n"},
		"a check with it left off": {env: []string{check}, want: "accepted\n"},
	} {
		t.Run(name, func(t *testing.T) {
			sim.Each(t, byEachWay(sim.LevelZero(t)...), func(t *testing.T, r sim.Runtime) {
				args := append(append([]string{"--"}, c.wrapper...), program(t, "attachment/validated"))
				run := scenario.Record(t, r.With(c.env...), args...)
				require.Equal(t, c.want, run.Stdout)
				require.Equal(t, c.want == "refused\n", run.Records.Named("zeCommandListCreate")[0].Call.Failed())
				requireCopies(t, run, 5)
			})
		})
	}
}

func TestALoaderNewerThanWeKnowKeepsItsOwnSlotsAndTables(t *testing.T) {
	sim.Each(t, byEachWay(sim.Runtime{Name: "future"}), func(t *testing.T, r sim.Runtime) {
		run := scenario.Record(t, r, "--", program(t, "attachment/future/loader"))
		require.Equal(t, []string{"zeInit"}, run.Records.OfKind(trace.Call).Names())
		require.Equal(t, []string{"Level Zero API 2 is not traced"}, run.Trace.Processes[0].Notes)
	})
}

func TestManagementAndToolsCallsAreTraced(t *testing.T) {
	sim.Each(t, sim.LevelZero(t), func(t *testing.T, r sim.Runtime) {
		run := scenario.Record(t, r, "--", program(t, "every_device"))
		require.Len(t, run.Records.Named("zesDeviceGetProperties", "zetMetricGroupGet"), 2)
	})
}

func TestAnAgentInAnAwkwardFolderIsFound(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my tools é")
	installed := filepath.Join(filepath.Dir(testenv.File(t, scenario.Installed)), "../lib/gputrace")
	files, err := filepath.Glob(installed + "/*.so")
	require.NoError(t, err)
	require.NoError(t, os.Mkdir(dir, 0o700))
	for _, file := range files {
		require.NoError(t, os.Symlink(file, filepath.Join(dir, filepath.Base(file))))
	}
	sim.Each(t, byEachWay(newestLoader(t)), func(t *testing.T, r sim.Runtime) {
		output := t.TempDir()
		env := environ.New(r.With("GPUTRACE_OUTPUT=" + output).Environ())
		_, err := launch.Prepare(env, dir)
		require.NoError(t, err)
		sim.Runtime{Env: env.Pairs()}.Run(t, program(t, "attachment/early"))
		_, records := scenario.ReadTrace(t, output)
		require.Len(t, records.Named(appendCopy), 5)
	})
}

func TestPreloadingWorksOnTheOldestGlibc(t *testing.T) {
	glibc := testenv.Installed(t, "glibc_2_17").LibDir
	libraries := glibc + ":" + testenv.Installed(t, "levelzero_conda").LibraryPath
	r := newestLoader(t).With(launch.WayVariable + "=preload")
	requireCopies(t, scenario.Record(t, r, "--", filepath.Join(glibc, "ld-linux-x86-64.so.2"), "--library-path", libraries,
		program(t, "attachment/init_drivers")), 10)
}

func TestTheDefaultWayInStartsAProgramThatNeedsMuchStaticTLS(t *testing.T) {
	r := newestLoader(t).With("LD_PRELOAD=" + testenv.File(t, "testing/programs/levelzero/attachment/libstatic_tls.so"))
	require.Contains(t, scenario.Record(t, r, "--", program(t, "demo")).Records.Names(), appendCopy)
}
