package levelzero_test

import (
	"flag"
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/testing/scenario"
	"github.com/gputrace/gputrace/testing/sim"
)

var seeds = flag.Int("seeds", 20, "how many random programs to run on each loader")

var clocks = []sim.Clock{
	{Hz: 19_200_000, ValidBits: 32},
	{Hz: 19_200_000, ValidBits: 32, Epoch: 1<<32 - 200_000, DriftPPM: 100}, // wraps after 10 ms
	{Hz: 12_500_000, ValidBits: 36, DriftPPM: -100},
	{Hz: 1_000_000_000, ValidBits: 64, Epoch: 1 << 62, DriftPPM: 100},
	{Hz: 1_000_000_000, ValidBits: 32, Epoch: 1<<32 - 20_000_000},
}

func TestRandomProgramsMatchTheLedger(t *testing.T) {
	sim.Each(t, sim.LevelZero(t), func(t *testing.T, r sim.Runtime) {
		for seed := range *seeds {
			manner, clock := []string{"gentle", "harsh"}[seed%2], clocks[seed%len(clocks)]
			t.Run(fmt.Sprint(manner, ",", seed), func(t *testing.T) {
				run := scenario.Record(t, r.WithClock(clock), "--", program(t, "random"), strconv.Itoa(seed), "1000", manner)
				matches := run.MatchLedger(t, run.Ledger.Work, 1e9/float64(clock.Hz))
				untimed := 0
				for _, n := range lost(run) {
					untimed += n
				}
				require.Len(t, matches, len(run.Ledger.Work)-untimed, "work is unfinished or has impossible stamps")
				if manner == "gentle" {
					require.Zero(t, untimed)
				}
				require.Less(t, untimed, len(matches)/2)
				for _, m := range matches {
					requireLaunchedBy(t, m)
				}
			})
		}
	})
}

// requireLaunchedBy requires that the GPU took the work on during the call that the trace joins it to. The program has
// one thread, so that is true of no other.
func requireLaunchedBy(t *testing.T, m scenario.Match) {
	t.Helper()
	const slack = 1000 // for the conversion of the call's own stamps
	if kernel := m.Record.Work.Kernel; kernel != nil && m.Record.Work.Grid[0] != 32*m.Truth.Tag {
		require.FailNow(t, "a launch has another's times", "%+v, %+v", m.Truth, m.Record.Work)
	}
	require.NotNil(t, m.Call)
	require.GreaterOrEqual(t, m.Truth.AcceptedNS, m.Call.Start-slack, "%+v in %s", m.Truth, m.Call.Name)
	require.LessOrEqual(t, m.Truth.AcceptedNS, m.Call.End+slack, "%+v in %s", m.Truth, m.Call.Name)
}
