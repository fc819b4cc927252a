// These tests trace programs on the real HSA runtimes over the simulated AMD GPU.
package hsa_test

import (
	"slices"
	"testing"

	"github.com/gputrace/gputrace/testing/scenario"
	"github.com/gputrace/gputrace/testing/sim"
	"github.com/gputrace/gputrace/testing/testenv"
)

// tick is the period of the simulated GPU's clock by default, in nanoseconds.
const tick = 10

func onEachRuntime(t *testing.T, test func(t *testing.T, r sim.Runtime)) {
	t.Helper()
	sim.Each(t, sim.HSA(t), test)
}

func program(t *testing.T, name string) string {
	t.Helper()
	return testenv.File(t, "testing/programs/hsa/"+name)
}

func record(t *testing.T, r sim.Runtime, name string, args ...string) *scenario.Run {
	t.Helper()
	return scenario.Record(t, r, append([]string{"--", program(t, name)}, args...)...)
}

// submitted returns the ledger's work without the copies by which the runtime loads code objects,
// which are the only ones that start with an ELF header.
func submitted(ledger *sim.Ledger) []sim.Work {
	const elfMagic = 0x464c457f
	return slices.DeleteFunc(slices.Clone(ledger.Work), func(w sim.Work) bool {
		return w.Kind == sim.KindCopy && w.Tag&0xffffffff == elfMagic
	})
}

func matchLedger(t *testing.T, run *scenario.Run) []scenario.Match {
	t.Helper()
	return run.MatchLedger(t, submitted(run.Ledger), tick)
}
