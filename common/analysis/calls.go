package analysis

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gputrace/gputrace/common/api"
	"github.com/gputrace/gputrace/common/trace"
)

// Function sums up the finished calls of one function. A call's time includes that of the calls nested in it.
type Function struct {
	Runtime, Name string
	Role          api.Role
	Errors        uint64
	Durations

	waits bool
}

// Failure counts the calls of one function that returned one error.
type Failure struct {
	Function, Result string
	Count            uint64
	// First is the start of the earliest.
	First int64
}

// Thread sums up what one thread did.
type Thread struct {
	Process *trace.Process
	TID     uint32
	// Submitted counts its device work.
	Calls, Submitted uint64
	// InCalls counts no nested call twice. Waiting is the part of it spent waiting for a device.
	InCalls, Waiting int64
}

// recentThreads is the size of the tables that find a thread by the end of its id, which spares hashing it.
const recentThreads = 128

type threadKey struct {
	process *trace.Process
	tid     uint32
}

type failureKey struct {
	function uint16
	result   uint32
}

type callTally struct {
	// Ids never change, so they serve across processes.
	byID      [api.MaxID + 1]*Function
	functions map[uint16]*Function
	failures  map[failureKey]*Failure
	threads   map[threadKey]*Thread
	recent    [recentThreads]*Thread
}

func newCallTally() callTally {
	return callTally{
		functions: map[uint16]*Function{}, failures: map[failureKey]*Failure{}, threads: map[threadKey]*Thread{},
	}
}

func (t *callTally) thread(r *trace.Record) *Thread {
	if thread := t.recentThread(r); thread != nil {
		return thread
	}
	thread := entry(t.threads, threadKey{r.Process, r.TID})
	thread.Process, thread.TID, t.recent[r.TID%recentThreads] = r.Process, r.TID, thread
	return thread
}

// recentThread returns nil if the thread has to be looked for. It is apart so that it is inlined.
func (t *callTally) recentThread(r *trace.Record) *Thread {
	if thread := t.recent[r.TID%recentThreads]; thread != nil && thread.TID == r.TID && thread.Process == r.Process {
		return thread
	}
	return nil
}

func (t *callTally) add(r *trace.Record) {
	called := r.Call.Function
	f := t.byID[called.ID]
	if f == nil {
		f = &Function{Runtime: r.Runtime(), Name: r.Name, Role: called.Role, waits: called.Role == api.Wait}
		t.byID[called.ID], t.functions[called.ID] = f, f
	}
	f.Add(r)
	if called.Failed(r.Call.Words[len(r.Call.Words)-1]) { // Call.Failed would copy the call, which costs a tenth of a report.
		f.Errors += r.Count
		t.addFailure(r)
	}
	thread := t.recentThread(r)
	if thread == nil {
		thread = t.thread(r)
	}
	thread.Calls += r.Count
	if r.Parent == 0 {
		if thread.InCalls += r.Total; f.waits || r.Count > 1 {
			thread.Waiting += r.Total
		}
	}
}

func (t *callTally) addFailure(r *trace.Record) {
	f := entry(t.failures, failureKey{r.Call.Function.ID, uint32(r.Call.Result())})
	if f.Count == 0 {
		*f = Failure{Function: r.Name, Result: string(r.Call.AppendResult(nil, api.Text)), First: r.Start}
	}
	f.Count, f.First = f.Count+r.Count, min(f.First, r.Start)
}

func (t *callTally) merge(other *callTally) {
	mergeRows(t.functions, other.functions, func(sum, f *Function) {
		sum.Errors += f.Errors
		sum.Merge(&f.Durations)
	})
	mergeRows(t.failures, other.failures, func(sum, f *Failure) { sum.Count, sum.First = sum.Count+f.Count, min(sum.First, f.First) })
	mergeRows(t.threads, other.threads, func(sum, t *Thread) {
		sum.Calls, sum.Submitted = sum.Calls+t.Calls, sum.Submitted+t.Submitted
		sum.InCalls, sum.Waiting = sum.InCalls+t.InCalls, sum.Waiting+t.Waiting
	})
}

func (t *callTally) list(s *Summary) {
	s.Functions = byTime(t.functions, func(f *Function) (int64, string) { return f.Total, f.Name })
	s.Failures = byTime(t.failures, func(f *Failure) (int64, string) { return int64(f.Count), f.Function + f.Result })
	s.Threads = slices.SortedFunc(maps.Values(t.threads), func(a, b *Thread) int {
		return cmp.Or(cmp.Compare(b.InCalls, a.InCalls), compareProcesses(a.Process, b.Process), cmp.Compare(a.TID, b.TID))
	})
}
