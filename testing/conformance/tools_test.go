package conformance_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/testing/scenario"
	"github.com/gputrace/gputrace/testing/sim"
	"github.com/gputrace/gputrace/testing/testenv"
)

func calls(t *testing.T) string {
	t.Helper()
	return testenv.File(t, "testing/recording/programs/calls")
}

func TestToolsGoThroughTheirStatesOnceAndInOrder(t *testing.T) {
	a, b, c := program(t, "libtool_a.so"), program(t, "libtool_b.so"), program(t, "libtool_c.so")
	const configured = "configure a #0 own=0 all=0\nconfigure b #1 own=0 all=0\nconfigure c #2 own=0 all=0\ninitialize a #0 own=1 all=1\n"
	const middle, last = "initialize b #1 own=1 all=1\n", "initialize c #2 own=1 all=1\nfinalize c #2 own=3 all=2\n"
	const end = "finalize a #0 own=3 all=2\n"
	scenario.EachAdapter(t, func(t *testing.T, adapter scenario.Adapter) {
		for part, want := range map[string]string{
			"plain":     configured + middle + last + "finalize b #1 own=3 all=2\n" + end,
			"deserter":  strings.Replace(configured, "configure c", "finalize b #1 own=3 all=0\nconfigure c", 1) + last + end,
			"bystander": configured + last + end,
			"failure":   configured + middle + last + end,
			"quitter":   configured + middle + "finalize b #1 own=3 all=1\n" + last + end,
		} {
			run := scenario.Record(t, adapter.With("TOOL_b="+part, "GPUTRACE_TOOLS="+a),
				"--tool", b, "--tool", c, "--tool", a, "--", calls(t), adapter.Library, "work")
			require.Equal(t, want, run.Stderr, part)
		}
	})
}

func TestABadToolStopsTheRunBeforeTheProgramStarts(t *testing.T) {
	text := filepath.Join(t.TempDir(), "notes.so")
	require.NoError(t, os.WriteFile(text, []byte("hello"), 0o600))
	goTool := testenv.File(t, "examples/leakcheck/libleakcheck.so")
	for cause, tools := range map[string][]string{
		"no such file":                {"absent.so"},
		"not a shared library":        {text},
		"not a gputrace tool":         {scenario.Adapters(t)[0].Library},
		"built for tool ABI 2":        {program(t, "libtool_future.so")},
		"libabsent.so => not found":   {program(t, "libtool_orphaned.so")},
		"build them into one library": {goTool, testenv.File(t, "examples/kernels/libkernels.so")},
	} {
		t.Run(cause, func(t *testing.T) {
			var args []string
			for _, tool := range tools {
				args = append(args, "--tool", tool)
			}
			run := scenario.Start(t, sim.Runtime{}, append(args, "--", "echo", "started")...).Wait(t)
			require.Equal(t, 125, run.Cmd.ProcessState.ExitCode())
			require.Empty(t, run.Stdout)
			require.Contains(t, run.Stderr, cause)
			require.Equal(t, 1, strings.Count(run.Stderr, "\n"))
			require.NoDirExists(t, run.Dir)
		})
	}
}

func TestAToolMayUseWhatTheProgramSuppliesAndNeedsNothingOnThePath(t *testing.T) {
	a, tool := scenario.Adapters(t)[0], program(t, "libtool_incomplete.so")
	run := scenario.New(t)
	run.Start(t, a.Runtime, "env", "PATH=", testenv.File(t, scenario.Installed), "record", "-o", run.Dir, "--tool", tool, "--",
		"/bin/sh", "-c", `LD_PRELOAD="$LD_PRELOAD:$0" exec "$@"`, program(t, "libsupplier.so"), calls(t), a.Library, "work")
	require.Contains(t, run.Wait(t).Stderr, "finalize incomplete")

	run = scenario.Record(t, a.Runtime, "--tool", tool, "--", calls(t), a.Library, "work")
	require.Regexp(t, `^gputrace: cannot load tool .*undefined symbol: supplied\n$`, run.Stderr)
	require.Contains(t, scenario.Output(t, "report", run.Dir), "cannot load tool")
}

func TestInjectedErrorsReachTheProgramOnTheChosenCalls(t *testing.T) {
	scenario.EachAdapter(t, func(t *testing.T, a scenario.Adapter) {
		for when, want := range map[string]string{
			"": "xxxxxx", ":when=3": "..x...", ":when=5+": "....xx", ":when=2..4": ".xxx..", ":when=2+2": ".x.x.x",
		} {
			run := scenario.Record(t, a.Runtime, "--inject", a.Allocate+":error="+a.NoMemory+when, "--", calls(t), a.Library, "allocate")
			require.Equal(t, want+"\n", run.Stdout, when)
			require.Equal(t, strings.Count(want, "x"), strings.Count(scenario.Output(t, "dump", run.Dir), a.NoMemory))
		}
	})
}

func TestAnInjectedDelayLengthensOnlyItsCall(t *testing.T) {
	scenario.EachAdapter(t, func(t *testing.T, a scenario.Adapter) {
		run := scenario.Record(t, a.Runtime, "--inject", a.Allocate+": delay = 30 ms : when = 2", "--", calls(t), a.Library, "allocate")
		require.Equal(t, "......\n", run.Stdout)
		require.GreaterOrEqual(t, run.Records.Named(a.Allocate)[1].Total, int64(29*time.Millisecond))
	})
}

func TestAForkedChildCountsItsOwnCallsForInjection(t *testing.T) {
	scenario.EachAdapter(t, func(t *testing.T, a scenario.Adapter) {
		run := scenario.Record(t, a.Runtime, "--inject", a.Poll+":delay=30ms:when=1", "--", calls(t), a.Library, "fork")
		polls := run.Records.Named(a.Poll)
		require.NotEqual(t, polls[0].Process.PID, polls[1].Process.PID)
		require.GreaterOrEqual(t, min(polls[0].Total, polls[1].Total), int64(29*time.Millisecond))
	})
}

func TestAGoToolThatPanicsOrIsForkedLeavesTheProgramAlone(t *testing.T) {
	tool := testenv.File(t, "testing/conformance/unruly/libunruly.so")
	scenario.EachAdapter(t, func(t *testing.T, a scenario.Adapter) {
		run := scenario.Record(t, a.Runtime, "--tool", tool, "--", calls(t), a.Library, "allocate")
		require.Equal(t, "......\n", run.Stdout)
		require.Equal(t, 1, strings.Count(run.Stderr, "panicked and is switched off: the second allocation"), run.Stderr)
		require.Contains(t, run.Stderr, "refuser did not start: not today")
		require.Contains(t, run.Stderr, "the panicker saw 2 allocations and the counter 6, 0 of them in another process\n")

		run = scenario.Record(t, a.Runtime, "--tool", tool, "--", calls(t), a.Library, "fork")
		require.Equal(t, 1, strings.Count(run.Stderr, "0 of them in another process\n"), run.Stderr)
		require.NotContains(t, run.Stderr, "in the child")
		require.Len(t, run.Trace.Processes, 2)
	})
}
