package trace

import (
	"iter"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/common/trace/internal/clocks"
	"github.com/gputrace/gputrace/common/trace/internal/wire"
)

// processOfMarks has a block for each of up to 128 marks, a tick apart.
func processOfMarks(count int, shared headStart) *Process {
	p := &Process{functions: &functions{}, clock: clocks.NewHost([]clocks.Sample{{}}), headStart: shared}
	for i := range count {
		start := uint16(2*i)<<2 | 2 // A difference, in a number of two bytes.
		mark := []byte{eventMark, 0, byte(start), byte(start >> 8), 1}
		piece := wire.Chunk{Header: wire.Header{Size: uint32(len(mark))}, Payload: mark}
		p.blocks = append(p.blocks, &block{start: int64(i), pieces: []wire.Chunk{piece}})
	}
	return p
}

func TestAProcessThatHasReadItsBlocksKeepsNoneOfItsHeadStart(t *testing.T) {
	l := processOfMarks(100, make(headStart, 64)).newLoader(wholeCalls, nil)
	for l.peek() != nil {
		l.recycle(l.next())
	}
	require.Empty(t, l.spare)
	require.Empty(t, l.headStart)
}

func TestAReadingThatEndsEarlyGivesBackTheHeadStart(t *testing.T) {
	shared := make(headStart, 64)
	p := processOfMarks(100, shared)
	for name, records := range map[string]iter.Seq[*Record]{
		"of a process": p.Records(),
		"of a trace":   (&Trace{Processes: []*Process{p, processOfMarks(100, shared)}}).Records(),
	} {
		t.Run(name, func(t *testing.T) {
			require.PanicsWithValue(t, cap(shared), func() {
				for range records {
					panic(len(shared))
				}
			})
			require.Empty(t, shared)
		})
	}
}

func TestAProcessHasEventsIfAnyOfItsBlocksHas(t *testing.T) {
	p := processOfMarks(2, nil)
	require.False(t, p.HasEvents())
	p.blocks[1].hasEvents = true
	require.True(t, p.HasEvents())
}
