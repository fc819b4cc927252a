// Package analysis sums up traces. It knows no vendor, and its memory does not grow with the number of records.
package analysis

import (
	"cmp"
	"iter"
	"runtime"
	"slices"
	"sync"

	"github.com/gputrace/gputrace/common/filter"
	"github.com/gputrace/gputrace/common/trace"
)

// Summary says where the time went. Its lists are in falling order of time, or of size.
//
// A filter's names choose the rows of Functions, Failures, Kernels, Transfers, Latencies, Ranges and Unfinished, and
// the calls that Threads count. The rest describes devices, whatever the names of their work.
type Summary struct {
	*filter.View
	Functions []*Function
	Failures  []*Failure
	Threads   []*Thread
	Kernels   []*Kernel
	Transfers []*Transfer
	Latencies []*Latency
	Ranges    []*Range
	Devices   []*Device
	Idle      Idle
	Pools     []*Pool
	// Leaks has the largest allocations that were never freed.
	Leaks []Leak
	// Ranks is in order of rank, and empty unless there are several.
	Ranks []*Rank
	// Unfinished has the calls and ranges that threads were in, and the device work not seen to finish, oldest first.
	Unfinished []*Unfinished
	// Lost counts what was not recorded, by reason.
	Lost map[string]uint64
	// Stamps counts device work by how far its stamps could be believed.
	Stamps [trace.StampsUnusable + 1]uint64
}

// Summarize reads a view once, on all processors.
func Summarize(v *filter.View) *Summary {
	pool := &tallyPool{view: v}
	visit := func(calls iter.Seq[*trace.Record]) {
		t := pool.take()
		defer pool.give(t)
		calls(t.addCallOrLoss)
	}
	// Only the reasons for a device's idleness need calls in order.
	return summarize(pool, func(_ *tally, p *trace.Process) iter.Seq[*trace.Record] { return p.Split(visit, p.HasQueues()) })
}

// SummarizeStreams is [Summarize] for records from elsewhere. Each process's come in order of start, unfiltered.
func SummarizeStreams(v *filter.View, records func(*trace.Process) iter.Seq[*trace.Record]) *Summary {
	return summarize(&tallyPool{view: v}, func(t *tally, p *trace.Process) iter.Seq[*trace.Record] {
		return func(yield func(*trace.Record) bool) {
			for r := range records(p) {
				if r.Kind == trace.Call || r.Kind == trace.Loss && r.Work == nil {
					t.addCallOrLoss(r)
				}
				if !yield(r) {
					return
				}
			}
		}
	})
}

// tallyPool lends tallies to goroutines.
type tallyPool struct {
	view *filter.View
	mu   sync.Mutex
	idle []*tally
}

func (p *tallyPool) take() *tally {
	p.mu.Lock()
	defer p.mu.Unlock()
	n := len(p.idle)
	if n == 0 {
		return newTally(p.view)
	}
	t := p.idle[n-1]
	p.idle = p.idle[:n-1]
	return t
}

func (p *tallyPool) give(t *tally) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, t)
}

// summarize leaves it to records to count each call, and each loss but that of work.
func summarize(pool *tallyPool, records func(*tally, *trace.Process) iter.Seq[*trace.Record]) *Summary {
	v := pool.view
	groups := make(chan []*trace.Process)
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(v.Trace.Processes)) {
		workers.Go(func() {
			t := pool.take()
			defer pool.give(t)
			for group := range groups {
				for _, p := range group {
					t.addProcess(p, records(t, p))
				}
				t.work.endRank(group[0].Rank)
			}
		})
	}
	for rest := v.Trace.Processes; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[0].Rank >= 0 && rest[n].Rank == rest[0].Rank {
			n++
		}
		groups <- rest[:n]
		rest = rest[n:]
	}
	close(groups)
	workers.Wait()

	all := newTally(v)
	for _, t := range pool.idle {
		all.merge(t)
	}
	return all.summary()
}

// Duration returns for how long a process was traced in the chosen time, less its pauses.
func (s *Summary) Duration(p *trace.Process) int64 {
	start, end := s.Clip(p.Start, p.End)
	return end - start - p.PausedBetween(start, end)
}

// tally is what one goroutine has summed up, of any number of processes.
type tally struct {
	view *filter.View
	// keep is nil if everything is kept.
	keep func(*trace.Record) bool

	calls   callTally
	work    workTally
	ranges  rangeTally
	idle    idleTally
	missing missingTally
	devices []*Device
	pools   []*Pool
	leaks   []Leak
}

func newTally(v *filter.View) *tally {
	return &tally{
		view: v, keep: v.Test(), calls: newCallTally(), work: newWorkTally(), ranges: newRangeTally(), idle: newIdleTally(),
		missing: newMissingTally(),
	}
}

func (t *tally) addCallOrLoss(r *trace.Record) (goOn bool) {
	switch {
	case t.keep != nil && !t.keep(r):
	case r.Kind != trace.Call || r.Unfinished:
		t.missing.add(r)
	default:
		t.calls.add(r)
	}
	return true
}

func (t *tally) addProcess(p *trace.Process, records iter.Seq[*trace.Record]) {
	usage, memory := newUsage(t, p), newMemory(t.view, p)
	for r := range records {
		switch {
		case r.Kind == trace.Call:
			usage.addCall(r)
		case r.Work != nil:
			t.addWork(r, usage)
		case r.Memory != nil:
			memory.add(r)
		case r.Kind == trace.Range:
			t.addRange(r)
			usage.addRange(r)
		}
	}
	t.devices = append(t.devices, usage.finish()...)
	pools, leaks := memory.finish()
	t.pools, t.leaks = append(t.pools, pools...), largest(append(t.leaks, leaks...))
}

func (t *tally) addWork(r *trace.Record, usage *usage) {
	foundIdle := t.view.HasDevice(r.Work.Queue.Device) && usage.addWork(r)
	timed := r.Kind != trace.Loss && !r.Unfinished
	if timed && r.Scope != nil && t.view.Covers(r) {
		t.ranges.charge(r)
	}
	switch {
	case t.keep != nil && !t.keep(r):
	case timed:
		t.work.add(r, foundIdle)
		t.calls.thread(r).Submitted++
	default:
		t.missing.add(r)
	}
}

func (t *tally) addRange(r *trace.Record) {
	if t.keep != nil && !t.keep(r) {
		return
	}
	t.ranges.add(r)
	if r.Unfinished {
		t.missing.add(r)
	}
}

func (t *tally) merge(other *tally) {
	t.calls.merge(&other.calls)
	t.work.merge(&other.work)
	t.ranges.merge(&other.ranges)
	t.idle.merge(&other.idle)
	t.missing.merge(&other.missing)
	t.devices, t.pools = append(t.devices, other.devices...), append(t.pools, other.pools...)
	t.leaks = largest(append(t.leaks, other.leaks...))
}

func (t *tally) summary() *Summary {
	s := &Summary{
		View: t.view, Devices: t.devices, Pools: t.pools, Leaks: t.leaks,
		Ranges: t.ranges.list(t.view.Filter.Names != nil), Idle: t.idle.list(),
	}
	t.calls.list(s)
	t.work.list(s)
	t.missing.list(s)
	slices.SortFunc(s.Devices, func(a, b *Device) int {
		return cmp.Or(cmp.Compare(b.Busy, a.Busy), compareProcesses(a.Process, b.Process), cmp.Compare(a.ID, b.ID))
	})
	slices.SortFunc(s.Pools, func(a, b *Pool) int {
		return cmp.Or(cmp.Compare(b.Peak, a.Peak), compareProcesses(a.Process, b.Process), cmp.Compare(a.Label(), b.Label()))
	})
	s.Ranks = ranks(s)
	return s
}
