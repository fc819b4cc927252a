// Package untraced_test shows what the sample programs do on the simulated Intel GPU with no tracer.
package untraced_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/testing/sim"
	"github.com/gputrace/gputrace/testing/testenv"
)

// run runs a program that is meant to be valid, and returns its output and its work.
func run(t *testing.T, r sim.Runtime, program string, args ...string) (string, *sim.Ledger) {
	t.Helper()
	stdout, ledger := r.Run(t, testenv.File(t, "testing/programs/levelzero/"+program), args...)
	require.Empty(t, ledger.Misuses)
	for _, work := range ledger.Work {
		require.True(t, work.Finished, "%+v", work)
	}
	return stdout, ledger
}

func countNames(work []sim.Work) map[string]int {
	counts := map[string]int{}
	for _, w := range work {
		counts[w.Name]++
	}
	return counts
}

func TestDemoRunsItsKernelsAndCopies(t *testing.T) {
	sim.Each(t, sim.LevelZero(t), func(t *testing.T, r sim.Runtime) {
		stdout, ledger := run(t, r, "demo")
		require.Equal(t, "Simulated Intel GPU: ran 150 kernels, and 4 MiB came back intact\n", stdout)
		require.Equal(t, map[string]int{
			"_ZN4heat7stencilIfEEvPT_PKS1_i": 50, "_ZN4heat8boundaryEPfi": 50, "reduce_residual": 50, "memory": 2,
		}, countNames(ledger.Work))
		first := ledger.OfKind(sim.KindKernel)[0]
		require.EqualValues(t, 180_000, first.EndNS-first.StartNS)
	})
}

func TestUnifiedRuntimeRunsOnBothAdapters(t *testing.T) {
	sim.Each(t, sim.UnifiedRuntime(t), func(t *testing.T, r sim.Runtime) {
		_, ledger := run(t, r, "unified_runtime")
		require.Equal(t, map[string]int{"scale": 10}, countNames(ledger.OfKind(sim.KindKernel)))
		require.Len(t, ledger.OfKind(sim.KindCopy), 2)
		require.Len(t, ledger.OfKind(sim.KindFill), 1)
	})
}

func TestEveryKindOfAppendIsInTheLedger(t *testing.T) {
	always := []string{
		"kernel plain 0", "kernel cooperative 0", "kernel indirect 0", "kernel first 0", "kernel second 0",
		"prefetch memory 4096", "advise memory 4096", "copy memory 4096", "fill memory 2048", "copy region 512",
		"copy memory 1024", "copy memory 300", "fill memory 400", "copy image from memory 1024", "copy image 1024",
		"copy image 512", "copy image to memory 512", "copy image from memory 64", "copy image to memory 64",
	}
	newer := map[string][]string{
		"loader-1.33": {"kernel with_parameters 0", "kernel with_arguments 0", "copy memory 100", "fill memory 200"},
	}
	sim.Each(t, sim.LevelZero(t), func(t *testing.T, r sim.Runtime) {
		for _, list := range []string{"immediate", "regular"} {
			_, ledger := run(t, r, "every_append", list)
			var got []string
			for _, w := range ledger.Work {
				got = append(got, fmt.Sprint(w.Kind, " ", w.Name, " ", w.Bytes))
			}
			require.ElementsMatch(t, append(newer[r.Name], always...), got, list)
		}
	})
}

func TestEventsCarryStampsOfTheDeviceClock(t *testing.T) {
	sim.Each(t, sim.LevelZero(t), func(t *testing.T, r sim.Runtime) {
		stdout, ledger := run(t, r.WithClock(sim.Clock{Hz: 10_000_000}), "every_event")
		require.Equal(t, "stamped 3000\nmapped 3000\nstamped_counter_pool 3000\nstamped_intel_counter 3000\n", stdout)
		require.Equal(t, 3, countNames(ledger.Work)["opened"])
	})
}

func TestEachExecutionOfAListIsWorkOfItsOwn(t *testing.T) {
	sim.Each(t, sim.LevelZero(t), func(t *testing.T, r sim.Runtime) {
		_, ledger := run(t, r, "replay")
		require.Equal(t, map[string]int{"producer": 15, "consumer": 15}, countNames(ledger.Work))
		for i := 1; i < len(ledger.Work); i++ {
			require.GreaterOrEqual(t, ledger.Work[i].StartNS, ledger.Work[i-1].EndNS)
		}
	})
}

func TestOnlyAnInOrderListKeepsKernelsApart(t *testing.T) {
	sim.Each(t, sim.LevelZero(t), func(t *testing.T, r sim.Runtime) {
		_, ledger := run(t, r, "overlap")
		require.Len(t, ledger.Work, 4)
		long, short, before, after := ledger.Work[0], ledger.Work[1], ledger.Work[2], ledger.Work[3]
		require.Less(t, short.EndNS, long.EndNS)
		require.Equal(t, before.EndNS, after.StartNS)
		require.Equal(t, long.StartNS, before.StartNS)
	})
}

func TestEveryDeviceOfEveryDriverRunsWork(t *testing.T) {
	sim.Each(t, sim.LevelZero(t), func(t *testing.T, r sim.Runtime) {
		r = sim.WithSecondDriver(t, r).WithDevices(2).With("GPUTRACE_SIM_SUBDEVICES=2")
		for _, handles := range []string{"GPUTRACE_SIM_DDI_HANDLES=0", "GPUTRACE_SIM_DDI_HANDLES=1"} {
			_, ledger := run(t, r.With(handles), "every_device")
			perDevice := map[int]int{}
			for _, w := range ledger.Work {
				perDevice[w.Device]++
			}
			require.Equal(t, map[int]int{0: 3, 1: 3, 2: 3, 3: 3}, perDevice, handles)
		}
	})
}

func TestMisuseIsRefusedAndNoted(t *testing.T) {
	sim.Each(t, sim.LevelZero(t), func(t *testing.T, r sim.Runtime) {
		stdout, ledger := r.Run(t, testenv.File(t, "testing/programs/levelzero/misuse"))
		require.Equal(t, "2 events in 3 pools\n", stdout)
		require.Equal(t, []string{
			"timestamp query of unfinished work on a list that is in order",
			"more timestamp queries in a list than there is memory for",
			"a first look at an event whose list has been destroyed",
			"a pool with both kinds of timestamp",
			"an event at an index that is not free",
			"destruction of a pool that has events",
			"timestamp query of an event without timestamps",
			"query of an event that does not exist",
			"host reset of a counter-based event",
			"host signal of a counter-based event",
			"device reset of a counter-based event",
			"signal of a counter-based event from a list that is not in order",
			"destruction of an event that the device still uses",
			"destruction of a list that is running",
			"append of another context's event",
		}, ledger.Misuses)
	})
}

func TestTheInstantSettingSignalsEventsAndRunsNothing(t *testing.T) {
	sim.Each(t, sim.LevelZero(t), func(t *testing.T, r sim.Runtime) {
		_, ledger := run(t, r.With("GPUTRACE_SIM_INSTANT=1"), "every_event")
		require.Empty(t, ledger.Work)
	})
}
