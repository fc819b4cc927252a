// Package tracetest checks what must hold of every trace.
package tracetest

import (
	"errors"
	"fmt"
	"iter"
	"sync/atomic"

	"github.com/gputrace/gputrace/common/trace"
)

type callID struct {
	*trace.Process
	correlation uint64
}

type thread struct {
	*trace.Process
	tid uint32
}

type validator struct {
	last   int64
	calls  map[callID]*trace.Record
	freeAt map[thread]int64
	lossy  bool
}

// Validate reads a whole trace, and returns its records and the first thing wrong with them. It keeps them all in
// memory. Damage counts as wrong; loss that the agent counted does not.
func Validate(t *trace.Trace) ([]*trace.Record, error) {
	var records []*trace.Record
	v := validator{calls: map[callID]*trace.Record{}, freeAt: map[thread]int64{}}
	v.last, _ = t.Span()
	var calls uint64
	for r := range t.Records() {
		records = append(records, r.Clone())
		v.lossy = v.lossy || r.Kind == trace.Loss && r.Work == nil || r.Process.State == trace.Unknown || r.Process.State == trace.Running
		if r.Kind == trace.Call {
			calls += r.Count
		}
	}
	for i, r := range records {
		if err := v.check(r); err != nil {
			return records, fmt.Errorf("record %d, %s %s #%d: %w", i, r.Kind, r.Name, r.Correlation, err)
		}
	}
	if unordered := countCalls(t); unordered != calls {
		return records, fmt.Errorf("%d calls read in order, but %d in parallel", calls, unordered)
	}
	if visited, outlined := countSplit(t); visited != calls || outlined != calls {
		return records, fmt.Errorf("%d calls read in order, but a split gives %d and outlines %d", calls, visited, outlined)
	}
	return records, errors.Join(t.Problems()...)
}

func countSplit(t *trace.Trace) (visited, outlined uint64) {
	var sum atomic.Uint64
	visit := func(records iter.Seq[*trace.Record]) {
		for r := range records {
			if r.Kind == trace.Call {
				sum.Add(r.Count)
			}
		}
	}
	for _, p := range t.Processes {
		for r := range p.Split(visit, true) {
			if r.Kind == trace.Call {
				outlined += r.Count
			}
		}
	}
	return sum.Load(), outlined
}

func countCalls(t *trace.Trace) (sum uint64) {
	var counts []*uint64
	t.EachCall(func() func(*trace.Record) {
		count := new(uint64)
		counts = append(counts, count)
		return func(r *trace.Record) {
			if r.Kind == trace.Call {
				*count += r.Count
			}
		}
	})
	for _, count := range counts {
		sum += *count
	}
	return sum
}

func (v *validator) check(r *trace.Record) error {
	previous := v.last
	v.last = r.Start
	switch {
	case r.Start < previous:
		return fmt.Errorf("starts %d ns before the last record or the trace", previous-r.Start)
	case r.End < r.Start, r.Unfinished && r.End != r.Start, r.Total < 0, r.Total > r.End-r.Start:
		return fmt.Errorf("takes %d ns from %d to %d", r.Total, r.Start, r.End)
	case r.Count == 0:
		return errors.New("counts nothing")
	case r.Kind == trace.Call:
		return v.checkCall(r)
	case r.Kind.OnDevice() && r.Start < r.Work.Submit:
		return errors.New("starts before it was submitted")
	case r.Kind.OnDevice() && !v.lossy && r.Work.Queue.Device.ID == 0:
		return errors.New("ran on no known device")
	}
	return nil
}

func (v *validator) checkCall(r *trace.Record) error {
	id, own := callID{r.Process, r.Correlation}, thread{r.Process, r.TID}
	if r.Correlation == 0 || v.calls[id] != nil {
		return errors.New("its correlation id is not unique")
	}
	v.calls[id] = r
	if r.Parent == 0 {
		if r.Start < v.freeAt[own] {
			return errors.New("overlaps its thread's last call")
		}
		v.freeAt[own] = r.End
		return nil
	}
	switch parent := v.calls[callID{r.Process, r.Parent}]; {
	case parent == nil && !v.lossy:
		return errors.New("its parent is missing")
	case parent != nil && (parent.TID != r.TID || !parent.Unfinished && parent.End < r.End):
		return fmt.Errorf("is not inside its parent, %s", parent.Name)
	}
	return nil
}
