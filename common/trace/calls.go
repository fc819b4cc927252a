package trace

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gputrace/gputrace/common/api"
	"github.com/gputrace/gputrace/common/trace/internal/wire"
)

// setCall makes r one call of a function.
func (r *Record) setCall(f *api.Function, start, end int64) {
	r.Start, r.End, r.Count, r.Total, r.Shortest, r.Longest = start, end, 1, end-start, end-start, end-start
	r.Name, r.Call.Function = f.Name, f
}

func (r *Record) setWords(words []uint64) {
	r.Call.Words, r.Call.Tail = words[:r.Call.Function.Words], words[r.Call.Function.Words:]
}

// setFold makes that call a run of polls.
func (r *Record) setFold(fold *wire.Fold) {
	clock := &r.Process.clock
	r.Count, r.Total = fold.Count, min(clock.Duration(fold.Total), r.Total)
	r.Shortest, r.Longest = min(clock.Duration(fold.Shortest), r.Total), min(clock.Duration(fold.Longest), r.Total)
}

func (p *Process) openCallRecord(c *openCall) *Record {
	f := p.functions.byOp[c.Op]
	start := p.clock.NS(c.Start)
	r := &Record{
		Process: p, Unfinished: true, TID: c.tid, Start: start, End: start, Correlation: c.Correlation, Parent: c.parent,
		Name: f.Name, Count: 1, Stack: p.defined.stacks.at(uint64(c.Stack)),
	}
	r.Call.Function, r.Call.Words = f, make([]uint64, f.Words)
	copy(r.Call.Words[:f.Words-1], c.Words[:])
	return r
}

func (p *Process) lossRecord(at int64, tid uint32, count uint64, reason string) *Record {
	return &Record{Kind: Loss, Process: p, TID: tid, Start: at, End: at, Count: count, Name: reason}
}

// unwritten yields the records that are in no block: the calls that had not returned, and what the agent counted as
// lost. It does not say when, so those stand at the process's end.
func (p *Process) unwritten(yield func(*Record) bool) {
	for i := range p.open {
		if !yield(p.openCallRecord(&p.open[i])) {
			return
		}
	}
	for i, count := range p.lost {
		if count > 0 && !yield(p.lossRecord(p.End, 0, count, lossReasons[i])) {
			return
		}
	}
}

// EachCall is the fast way to sum up calls. It gives every [Call], and every [Loss] but that of device work, to one of
// several visitors that run in parallel, in no particular order. It calls newVisitor for each, on the calling goroutine.
// [Process.Events] has all other records.
func (t *Trace) EachCall(newVisitor func() func(*Record)) {
	type job struct {
		*Process
		*block
	}
	var jobs []job
	for _, p := range t.Processes {
		for _, b := range p.blocks {
			jobs = append(jobs, job{p, b})
		}
	}
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(jobs)) {
		visit := newVisitor()
		workers.Go(func() {
			reader := newBlockReader()
			defer reader.release()
			for i := taken.Add(1) - 1; i < int64(len(jobs)); i = taken.Add(1) - 1 {
				reader.readFile(jobs[i].Process, jobs[i].block)
				reader.yieldCalls(func(r *Record) bool {
					visit(r)
					return true
				}, nil, noCalls)
			}
		})
	}
	visit := newVisitor()
	for _, p := range t.Processes {
		for r := range p.unwritten {
			visit(r)
		}
	}
	workers.Wait()
}

// yieldCalls yields the calls of the block as it decodes them, and then the loss of those that are missing. It fills a
// sorted block too, unless that is nil. The words of a call are the decoder's own, and must not be changed.
func (r *blockReader) yieldCalls(yield func(*Record) bool, into *sortedBlock, calls callDetail) {
	p, e := r.process, &r.Entry
	call := Record{Process: p, TID: r.block.tid}
	for r.Next() {
		start, end := r.span()
		if into != nil && (calls != noCalls || e.Op < wire.FirstFunction) {
			into.add(e, start, end, calls)
		}
		if e.Op < wire.FirstFunction {
			continue
		}
		call.Unfinished, call.Correlation, call.Parent = e.Unfinished, e.Correlation, e.Parent
		call.setCall(p.functions.byOp[e.Op%wire.Ops], start, end)
		call.setWords(e.Words)
		call.Stack = p.defined.stacks.at(uint64(e.Stack))
		if e.Fold != nil {
			call.setFold(e.Fold)
		}
		if !yield(&call) {
			return
		}
	}
	if missing := r.finish(); missing > 0 {
		yield(p.lossRecord(r.block.start, r.block.tid, missing, damageReason))
	}
}
