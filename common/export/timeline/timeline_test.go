package timeline

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/common/filter"
	"github.com/gputrace/gputrace/common/trace"
)

type processSink struct {
	Sink
	begun []*Process
}

func (s *processSink) BeginProcess(p *Process) { s.begun = append(s.begun, p) }
func (s *processSink) EndProcess()             {}

func TestTenThousandRanksWithOnePidGetIdsOfTheirOwn(t *testing.T) {
	const ranks, pid, tid = 10_000, 7, 9
	job := &trace.Trace{}
	for rank := range ranks {
		job.Processes = append(job.Processes, &trace.Process{PID: pid, Rank: rank})
	}
	var sink processSink
	require.NoError(t, Walk(filter.All(job), &sink))

	require.Equal(t, pid, sink.begun[0].ID(pid))
	ids := map[int]bool{}
	for _, p := range sink.begun {
		for _, id := range []int{p.ID(pid), p.ID(tid), p.ID(pid)} {
			require.Less(t, id, math.MaxInt32)
			ids[id] = true
		}
	}
	require.Len(t, ids, 2*ranks)
}

func TestEachCallIsKnownByHowMuchItLaunched(t *testing.T) {
	launched := map[uint64]int{1: 1, 2: 0, 64: 2, pageSize: 256, pageSize + 1: 1000, 64*pageSize + 1: 3, 1 << 40: 0}
	l := launches{pages: map[uint64]*page{}, excess: map[uint64]int{}}
	for correlation, pieces := range launched {
		for range pieces {
			l.add(correlation)
		}
	}
	for correlation, pieces := range launched {
		require.Equal(t, pieces, l.pieces(correlation), correlation)
	}
}
