package levelzero_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/common/api"
	"github.com/gputrace/gputrace/common/trace"
	"github.com/gputrace/gputrace/testing/scenario"
	"github.com/gputrace/gputrace/testing/sim"
)

// lost counts the untimed work by its name or kind.
func lost(run *scenario.Run) map[string]int {
	counts := map[string]int{}
	for _, r := range run.Records.OfKind(trace.Loss) {
		switch {
		case r.Work == nil:
			counts[r.Name] += int(r.Count)
		case r.Work.Kernel != nil:
			counts[r.Work.Kernel.Symbol]++
		default:
			counts[r.Work.Kind.String()]++
		}
	}
	return counts
}

// requireAllTimed requires sound times for all the work of the ledger.
func requireAllTimed(t *testing.T, run *scenario.Run) []scenario.Match {
	t.Helper()
	require.Empty(t, lost(run))
	matches := run.MatchLedger(t, run.Ledger.Work, tick)
	require.Len(t, matches, len(run.Ledger.Work))
	require.NotEmpty(t, matches)
	return matches
}

func TestKernelsHaveTheirShapeAndCopiesTheirDirection(t *testing.T) {
	sim.Each(t, sim.LevelZero(t), func(t *testing.T, r sim.Runtime) {
		run := scenario.Record(t, r, "--", program(t, "demo"))
		requireAllTimed(t, run)
		kernel := run.Records.Named("heat::boundary(float*, int)")[0].Work
		require.Equal(t, [3]uint64{128, 1, 1}, kernel.Grid)
		require.Equal(t, [3]uint32{32, 1, 1}, kernel.Group)
		require.Equal(t, []uint32{1024, 64, 128}, []uint32{kernel.SharedBytes, kernel.PrivateBytes, kernel.Kernel.SpillBytes})
		copies := run.Records.OfKind(trace.Copy)
		require.Equal(t, trace.HostToDevice, copies[0].Work.Direction)
		require.Equal(t, trace.DeviceToHost, copies[1].Work.Direction)
		require.Len(t, run.Records.OfKind(trace.Allocate), 3)
		require.Len(t, run.Records.OfKind(trace.Free), 3)
	})
}

func TestEveryKindOfAppendIsTimedOrCounted(t *testing.T) {
	sim.Each(t, sim.LevelZero(t), func(t *testing.T, r sim.Runtime) {
		for _, list := range []string{"immediate", "regular"} {
			run := scenario.Record(t, r, "--", program(t, "every_append"), list)
			require.Equal(t, map[string]int{"prefetch": 1, "advise": 1, "first": 1, "second": 1}, lost(run), list)
			matches := run.MatchLedger(t, run.Ledger.Work, tick)
			require.Len(t, matches, len(run.Ledger.Work)-4, list)
			launchers := map[uint64]string{}
			for _, m := range matches {
				require.NotNil(t, m.Call, "%+v has no launching call", m.Truth)
				launchers[m.Truth.Bytes] = m.Call.Name
			}
			if list == "immediate" {
				require.Equal(t, "zexCommandListAppendMemoryCopyWithParameters", launchers[300])
				require.Equal(t, "zexCommandListAppendMemoryFillWithParameters", launchers[400])
			}
		}
	})
}

func TestEveryKindOfEventIsTimedAndKeepsItsOwnStamps(t *testing.T) {
	sim.Each(t, sim.LevelZero(t), func(t *testing.T, r sim.Runtime) {
		r = r.WithClock(sim.Clock{Hz: 1e9})
		untraced, _ := r.Run(t, program(t, "every_event"))
		run := scenario.Record(t, r, "--", program(t, "every_event"))
		require.Equal(t, untraced, run.Stdout)
		requireAllTimed(t, run)
	})
}

func TestEachExecutionOfAListIsJoinedToTheCallThatRanIt(t *testing.T) {
	sim.Each(t, sim.LevelZero(t), func(t *testing.T, r sim.Runtime) {
		run := scenario.Record(t, r, "--", program(t, "replay"))
		// The list resets the producer's event, so an execution that overlaps the next may lose that one.
		losses := lost(run)
		require.LessOrEqual(t, losses["producer"], 8)
		delete(losses, "producer")
		require.Empty(t, losses)
		consumers := map[string]int{}
		for _, m := range run.MatchLedger(t, run.Ledger.Work, tick) {
			if m.Truth.Name == "consumer" {
				consumers[m.Call.Name]++
			}
		}
		require.Equal(t, map[string]int{
			"zeCommandQueueExecuteCommandLists": 10, "zeCommandListImmediateAppendCommandListsExp": 5,
		}, consumers)
	})
}

func TestOnlySoManyExecutionsInFlightAreSaved(t *testing.T) {
	run := scenario.Record(t, newestLoader(t), "--", program(t, "resubmit"))
	require.Len(t, run.MatchLedger(t, run.Ledger.Work, tick), 256)
	require.Equal(t, map[string]int{"again": 1000 - 256}, lost(run))
}

func TestTimingAddsNoWait(t *testing.T) {
	sim.Each(t, sim.LevelZero(t), func(t *testing.T, r sim.Runtime) {
		run := scenario.Record(t, r, "--", program(t, "overlap"))
		requireAllTimed(t, run)
		long, short := run.Ledger.Work[0], run.Ledger.Work[1]
		require.Less(t, short.EndNS, long.EndNS)
	})
}

func TestWorkThatTheProgramSawEndSurvivesAKill(t *testing.T) {
	for _, ending := range []string{
		"by_event", "by_event_query", "by_list", "by_device", "by_synchronous_list", "by_queue", "by_fence",
		"by_fence_query", "without_a_wait", "with_the_event_destroyed_early", "with_the_context_destroyed",
		"with_the_list_destroyed", "after_a_fork", "after_a_refused_launch",
	} {
		t.Run(ending, func(t *testing.T) {
			run := scenario.Start(t, newestLoader(t), "--", program(t, "endings"), ending).Wait(t).Read(t)
			require.NotContains(t, run.Stderr, " gave ")
			require.Empty(t, run.Ledger.Misuses)
			require.Len(t, requireAllTimed(t, run), 1)
		})
	}
}

func TestWorkThatNeverEndsIsUnfinished(t *testing.T) {
	run := scenario.Start(t, newestLoader(t), "--", program(t, "endings"), "never").Wait(t).Read(t)
	kernels := run.Records.OfKind(trace.Kernel)
	require.Equal(t, []string{"last"}, kernels.Names())
	require.True(t, kernels[0].Unfinished)
}

func TestWorkOnAListFromBeforeAForkIsCounted(t *testing.T) {
	run := scenario.Start(t, newestLoader(t), "--", program(t, "endings"), "in_a_child").Wait(t).Read(t)
	require.Len(t, run.Ledger.Work, 1)
	require.Equal(t, 1, run.Records.OfKind(trace.Loss).Count())
}

func TestGraphsAndMutableListsAreCountedByName(t *testing.T) {
	run := scenario.Record(t, newestLoader(t), "--", program(t, "untimeable"))
	require.Equal(t, map[string]int{"captured": 3, "copy": 3, "changeable": 2}, lost(run))
	require.Len(t, run.MatchLedger(t, run.Ledger.Work, tick), 1)
}

func TestEachDeviceOfEachDriverHasItsOwnClock(t *testing.T) {
	sim.Each(t, sim.LevelZero(t), func(t *testing.T, r sim.Runtime) {
		r = sim.WithSecondDriver(t, r).WithDevices(2).With("GPUTRACE_SIM_SUBDEVICES=2")
		for _, handles := range []string{"GPUTRACE_SIM_DDI_HANDLES=0", "GPUTRACE_SIM_DDI_HANDLES=1"} {
			labels := map[string]bool{}
			for _, m := range requireAllTimed(t, scenario.Record(t, r.With(handles), "--", program(t, "every_device"))) {
				label := m.Record.Work.Queue.Device.Label
				root, _, isTile := strings.Cut(label, ".")
				require.Equal(t, fmt.Sprint("levelzero:", m.Truth.Device), root)
				require.Equal(t, m.Truth.Name == "on_tile", isTile)
				labels[label] = true
			}
			require.Len(t, labels, 12, handles)
		}
	})
}

func TestOnlyChosenDevicesAreTimed(t *testing.T) {
	r := newestLoader(t).WithDevices(3).With("GPUTRACE_SIM_SUBDEVICES=2")
	run := scenario.Record(t, r, "--devices", "1", "--", program(t, "every_device"))
	chosen := slices.DeleteFunc(run.Ledger.Work, func(w sim.Work) bool { return w.Device != 1 })
	require.Len(t, run.MatchLedger(t, chosen, tick), 3)

	run = scenario.Record(t, r, "--no-device", "--", program(t, "every_device"))
	require.Empty(t, run.MatchLedger(t, nil, tick))
}

func TestAnExtensionThatCouldHideWorkIsNamed(t *testing.T) {
	r := sim.WithSecondDriver(t, newestLoader(t))
	run := scenario.Record(t, r, "--", program(t, "look_up"), "zexCommandListAppendMemoryCopyWithParameters")
	require.Len(t, run.Trace.Processes[0].Notes, 1)
	require.Contains(t, run.Trace.Processes[0].Notes[0], "zexCommandListAppendMemoryCopyWithParameters")

	// With DDI handles the loader wraps no handle, and the function can be timed.
	run = scenario.Record(t, r.With("GPUTRACE_SIM_DDI_HANDLES=1"), "--", program(t, "every_append"), "immediate")
	require.Empty(t, run.Trace.Processes[0].Notes)
	run.MatchLedger(t, run.Ledger.Work, tick)
}

func TestFunctionsThatADriverHandsOutOnlyByNameWork(t *testing.T) {
	for name, second := range map[string]bool{"alone": false, "behind the loader's dispatch": true} {
		r := newestLoader(t).With("GPUTRACE_SIM_API_MINOR=8")
		if second {
			r = sim.WithSecondDriver(t, r).With("GPUTRACE_SIM_DDI_HANDLES=1")
		}
		require.Len(t, requireAllTimed(t, scenario.Record(t, r, "--", program(t, "extensions"))), 1, name)
	}
}

func TestTimesHoldForAnHourOfAFastClock(t *testing.T) {
	for name, bits := range map[string]int{"32 bits, which wrap 16 times": 32, "36 bits": 36, "64 bits": 64} {
		t.Run(name, func(t *testing.T) {
			r := newestLoader(t).With("GPUTRACE_SIM_CLOCK_PPM=100", "GPUTRACE_SIM_CLOCK_BITS="+strconv.Itoa(bits))
			matches := requireAllTimed(t, scenario.Record(t, r, "--", program(t, "an_hour")))
			require.Len(t, matches, 120)
			require.Greater(t, matches[119].Record.Start-matches[0].Record.Start, int64(59*time.Minute))
			for _, m := range matches {
				require.Equal(t, trace.StampsSound, m.Record.Work.Stamps)
			}
		})
	}
}

func TestImpossibleStampsAreFlagged(t *testing.T) {
	for fault, name := range []string{1: "zero", 2: "reversed", 3: "early"} {
		if name == "" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			r := newestLoader(t).With("GPUTRACE_SIM_BAD_STAMPS=" + strconv.Itoa(fault))
			kernels := scenario.Record(t, r, "--", program(t, "demo")).Records.OfKind(trace.Kernel)
			require.Len(t, kernels, 150)
			for _, kernel := range kernels {
				require.NotEqual(t, trace.StampsSound, kernel.Work.Stamps)
				require.Less(t, kernel.Total, int64(200_000))
			}
		})
	}
}

func TestUnifiedRuntimeShowsItsDeviceWork(t *testing.T) {
	sim.Each(t, byEachWay(sim.UnifiedRuntime(t)...), func(t *testing.T, r sim.Runtime) {
		run := scenario.Record(t, r, "--", program(t, "unified_runtime"))
		require.Len(t, requireAllTimed(t, run), 13)
		require.Empty(t, run.Trace.Processes[0].Notes)
	})
}

func TestThreadsShareAContext(t *testing.T) {
	require.Len(t, requireAllTimed(t, scenario.Record(t, newestLoader(t), "--", program(t, "many_launches"), "4000", "4")), 4000)
	require.Len(t, requireAllTimed(t, scenario.Record(t, newestLoader(t), "--", program(t, "many_launches"), "2000", "4", "stamped")), 2000)
}

func TestSavingStampsDoesNotUseUpTheDevicesMemory(t *testing.T) {
	run := scenario.Record(t, newestLoader(t), "--", program(t, "many_launches"), "20000", "1", "stamped")
	require.Empty(t, run.Ledger.Misuses)
	timed := len(run.MatchLedger(t, run.Ledger.Work, tick))
	require.Greater(t, timed, 11000)
	require.Equal(t, 20000, timed+lost(run)["tiny"])
}

func TestWaitingForADeviceCountsAsWaiting(t *testing.T) {
	run := scenario.Start(t, newestLoader(t), "--", program(t, "endings"), "by_device").Wait(t).Read(t)
	require.Equal(t, api.Wait, run.Records.Named("zeDeviceSynchronize")[0].Call.Function.Role)
}
