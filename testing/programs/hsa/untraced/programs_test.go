// These tests run the programs untraced, and so test the simulated GPU.
package untraced_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/testing/sim"
	"github.com/gputrace/gputrace/testing/testenv"
)

func program(t *testing.T, name string) string {
	t.Helper()
	return testenv.File(t, "testing/programs/hsa/"+name)
}

// run runs a program that must misuse nothing.
func run(t *testing.T, r sim.Runtime, name string, args ...string) (string, *sim.Ledger) {
	t.Helper()
	stdout, ledger := r.Run(t, program(t, name), args...)
	require.Empty(t, ledger.Misuses)
	return stdout, ledger
}

// finishedKernels counts the kernels that finished, by name and duration.
func finishedKernels(ledger *sim.Ledger) map[string]int {
	counts := map[string]int{}
	for _, k := range ledger.OfKind(sim.KindKernel) {
		if k.Finished {
			counts[fmt.Sprintf("%s %dns", k.Name, k.EndNS-k.StartNS)]++
		}
	}
	return counts
}

func transfers(ledger *sim.Ledger) []string {
	var all []string
	for _, w := range ledger.OfKind(sim.KindCopy, sim.KindFill) {
		all = append(all, fmt.Sprintf("%s %s %d", w.Name, w.Kind, w.Bytes))
	}
	return all
}

func TestDemoRunsItsKernelsForTheirScriptedTimes(t *testing.T) {
	for name, setting := range map[string]string{
		"gfx906":             "GPUTRACE_SIM_GFX=0x906",
		"gfx90a":             "GPUTRACE_SIM_GFX=0x90a",
		"gfx1030":            "GPUTRACE_SIM_GFX=0x1030",
		"without DMA":        "HSA_ENABLE_SDMA=0",
		"without interrupts": "HSA_ENABLE_INTERRUPT=0",
	} {
		t.Run(name, func(t *testing.T) {
			sim.Each(t, sim.HSA(t), func(t *testing.T, r sim.Runtime) {
				stdout, ledger := run(t, r.With(setting), "demo")

				require.Equal(t, "HSA demo: 150 kernels and 2 copies on Simulated AMD GPU, data verified\n", stdout)
				require.Equal(t, map[string]int{
					"_Z7stencilIfLi3EEvPKT_PS0_i 180000ns": 50,
					"_ZN6solver6reduceEPKfPfi 45000ns":     50,
					"axpy 20000ns":                         50,
				}, finishedKernels(ledger))
				require.EqualValues(t, 49, ledger.OfKind(sim.KindKernel)[149].Tag)
			})
		})
	}
}

func TestEveryKindOfTransferMovesItsBytes(t *testing.T) {
	sim.Each(t, sim.HSA(t), func(t *testing.T, r sim.Runtime) {
		_, ledger := run(t, r, "copies")

		require.ElementsMatch(t, []string{
			"sdma copy 10485760", "sdma copy 8192", "sdma copy 4096", "sdma copy 1001", "sdma copy 1000",
			"sdma copy 2016", "shader fill 600", "shader copy 512",
		}, transfers(ledger))
	})
}

func TestARingWrapsWithManyPacketsToADoorbell(t *testing.T) {
	sim.Each(t, sim.HSA(t), func(t *testing.T, r sim.Runtime) {
		_, ledger := run(t, r, "many_dispatches", "5000", "64", "0", "48")

		require.Equal(t, map[string]int{"tick 0ns": 5000}, finishedKernels(ledger))
	})
}

func TestKernelsOverlapUnlessABarrierOrdersThem(t *testing.T) {
	sim.Each(t, sim.HSA(t), func(t *testing.T, r sim.Runtime) {
		_, ledger := run(t, r.WithDevices(2), "overlap", "1")

		kernels := map[string]sim.Work{}
		for _, k := range ledger.OfKind(sim.KindKernel) {
			require.Equal(t, 1, k.Device)
			kernels[k.Name] = k
		}
		require.Len(t, kernels, 4)
		long := kernels["long"]
		require.Less(t, kernels["same_queue"].EndNS, long.EndNS)
		require.Less(t, kernels["other_queue"].EndNS, long.EndNS)
		require.GreaterOrEqual(t, kernels["dependent"].StartNS, long.EndNS)
		require.Equal(t, long.Queue, kernels["same_queue"].Queue)
		require.NotEqual(t, long.Queue, kernels["other_queue"].Queue)
	})
}

func TestTheRuntimeConvertsAFastClockToTheLedgersTimes(t *testing.T) {
	sim.Each(t, sim.HSA(t), func(t *testing.T, r sim.Runtime) {
		stdout, ledger := run(t, r.WithClock(sim.Clock{Hz: 200e6, DriftPPM: 250_000}), "own_profiling")

		var kernelNS, copyNS int64
		_, err := fmt.Sscanf(stdout, "kernel %d\ncopy %d", &kernelNS, &copyNS)
		require.NoError(t, err)
		kernel, copied := ledger.OfKind(sim.KindKernel)[0], ledger.Work[len(ledger.Work)-1]
		require.InDelta(t, 5000, kernel.EndTicks-kernel.StartTicks, 1)
		require.InDelta(t, 20000, kernelNS, 5)
		require.InDelta(t, copied.EndNS-copied.StartNS, copyNS, 5)
	})
}

func TestKernelsKeepTheirNamesWhenAddressesAreReused(t *testing.T) {
	sim.Each(t, sim.HSA(t), func(t *testing.T, r sim.Runtime) {
		stdout, ledger := run(t, r, "reloaded_kernels", "2000")

		require.Equal(t, "addresses reused\n", stdout)
		kernels := ledger.OfKind(sim.KindKernel)
		require.Len(t, kernels, 6000)
		for i, k := range kernels {
			require.Equal(t, fmt.Sprintf("round%d_kernel%d", i/2000, i%2000), k.Name)
		}
	})
}

func TestTheLedgerOfAKilledProgramHasItsUnfinishedWork(t *testing.T) {
	sim.Each(t, sim.HSA(t), func(t *testing.T, r sim.Runtime) {
		path := filepath.Join(t.TempDir(), "ledger")
		require.EqualError(t, r.WithLedger(path).Command(program(t, "never_completed"), "kill").Run(), "signal: killed")

		ledger, err := sim.ReadLedger(path)
		require.NoError(t, err)
		var unfinished []string
		for _, w := range ledger.Work {
			if !w.Finished {
				unfinished = append(unfinished, w.Name)
			}
		}
		require.ElementsMatch(t, []string{"stuck", "sdma"}, unfinished)
		require.Equal(t, map[string]int{"finishes 1000ns": 1}, finishedKernels(ledger))
	})
}

func TestEachMisuseIsInTheLedger(t *testing.T) {
	sim.Each(t, sim.HSA(t), func(t *testing.T, r sim.Runtime) {
		_, ledger := r.Run(t, program(t, "misuse"))

		wanted := []string{"empty grid", "kernel object is not mapped", "not a signal", "read of 4096 bytes"}
		require.Len(t, ledger.Misuses, len(wanted))
		for i, want := range wanted {
			require.Contains(t, ledger.Misuses[i], want)
		}
	})
}

func TestRocminfoListsEveryGPU(t *testing.T) {
	sim.Each(t, sim.HSA(t), func(t *testing.T, r sim.Runtime) {
		rocminfo, r := sim.Rocminfo(t, r.WithDevices(3))
		stdout, _ := r.Run(t, rocminfo)

		require.Equal(t, 3, strings.Count(stdout, "Simulated AMD GPU"))
		require.Contains(t, stdout, "amdgcn-amd-amdhsa--gfx906")
	})
}

func TestAHIPProgramRunsAndTimesItsKernel(t *testing.T) {
	stdout, ledger := run(t, sim.HIP(t).With("GPUTRACE_SIM_KERNEL_NS=20000"), "saxpy")

	var kernelNS int
	_, err := fmt.Sscanf(stdout, "last kernel %d ns, data verified", &kernelNS)
	require.NoError(t, err, stdout)
	require.GreaterOrEqual(t, kernelNS, 19980)
	require.Equal(t, 10, finishedKernels(ledger)["_Z5saxpyIfEvT_PKS0_PS0_ 20000ns"], finishedKernels(ledger))
}
