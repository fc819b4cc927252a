package timeline

import (
	"math"

	"github.com/gputrace/gputrace/common/filter"
	"github.com/gputrace/gputrace/common/trace"
)

const pageSize = 1024

// page counts the work of the calls with consecutive correlation ids. Most launch one piece or none, which takes a bit.
type page struct {
	any [pageSize / 64]uint64
	// more counts the pieces after the first. It is nil if there are none.
	more *[pageSize]uint8
}

// launches ties calls to their work. A call is met before it is known to have launched any, so a first pass counts the
// work by correlation id, and the second keeps just those calls, until their work has come.
type launches struct {
	pages map[uint64]*page
	// excess has the part of a count that a page does not hold.
	excess map[uint64]int
	// recent has pages, or nil, by the ends of their keys. Each thread's ids rise through a page of its own.
	recent [64]struct {
		key  uint64 // One more than it.
		page *page
	}

	waiting  map[uint64]*launch
	spare    []*launch
	nextFlow uint64
}

type launch struct {
	slice   Slice
	call    trace.Record
	arrived int
}

func (l *launches) count(v *filter.View, p *trace.Process) {
	*l = launches{
		pages: map[uint64]*page{}, excess: map[uint64]int{}, waiting: map[uint64]*launch{},
		spare: l.spare, nextFlow: l.nextFlow,
	}
	if !p.HasQueues() {
		return
	}
	for r := range v.Of(p.Events()) {
		if r.Kind.OnDevice() && r.Correlation != 0 {
			l.add(r.Correlation)
		}
	}
}

func (l *launches) add(correlation uint64) {
	key, at := correlation/pageSize, correlation%pageSize
	p := l.pages[key]
	if p == nil {
		p = new(page)
		l.pages[key] = p
	}
	if bit := uint64(1) << (at % 64); p.any[at/64]&bit == 0 {
		p.any[at/64] |= bit
		return
	}
	if p.more == nil {
		p.more = new([pageSize]uint8)
	}
	if p.more[at] < math.MaxUint8 {
		p.more[at]++
	} else {
		l.excess[correlation]++
	}
}

func (l *launches) pieces(correlation uint64) int {
	key, at := correlation/pageSize, correlation%pageSize
	recent := &l.recent[key%uint64(len(l.recent))]
	if recent.key != key+1 {
		recent.key, recent.page = key+1, l.pages[key]
	}
	switch p := recent.page; {
	case p == nil || p.any[at/64]>>(at%64)&1 == 0:
		return 0
	case p.more == nil:
		return 1
	default:
		return 1 + int(p.more[at]) + l.excess[correlation]
	}
}

func (l *launches) link(s *Slice) {
	switch {
	case s.Kind == trace.Call:
		if pieces := l.pieces(s.Correlation); pieces > 0 {
			l.await(s, pieces)
		}
	case s.Kind.OnDevice():
		if w := l.waiting[s.Correlation]; w != nil {
			s.Flow, s.Launcher = w.slice.Flow+uint64(w.arrived), &w.slice
			if w.arrived++; w.arrived == w.slice.Launched {
				delete(l.waiting, s.Correlation)
				l.spare = append(l.spare, w)
			}
		}
	}
}

func (l *launches) await(s *Slice, pieces int) {
	s.Flow, s.Launched = l.nextFlow, pieces
	l.nextFlow += uint64(pieces)
	var w *launch
	if n := len(l.spare); n > 0 {
		w, l.spare = l.spare[n-1], l.spare[:n-1]
	} else {
		w = new(launch)
	}
	CopyRecord(&w.call, s.Record)
	w.slice, w.arrived = *s, 0
	w.slice.Record = &w.call
	l.waiting[s.Correlation] = w
}

// CopyRecord is [trace.Record.Clone] for a slice's record, into memory that is used again.
func CopyRecord(to, from *trace.Record) {
	words, tail, work := to.Call.Words, to.Call.Tail, to.Work
	words, tail = append(words[:0], from.Call.Words...), append(tail[:0], from.Call.Tail...)
	*to = *from
	to.Call.Words, to.Call.Tail = words, tail
	if from.Work != nil {
		if work == nil {
			work = new(trace.Work)
		}
		*work, to.Work = *from.Work, work
	}
}
