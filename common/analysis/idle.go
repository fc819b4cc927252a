package analysis

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gputrace/gputrace/common/api"
	"github.com/gputrace/gputrace/common/trace"
)

// Doing says what held back the work that ended a gap: what its thread did, until it was submitted.
type Doing uint8

// The things that a thread does.
const (
	HostCode Doing = iota // In no traced call.
	Launching
	Copying
	Waiting
	Allocating
	Building
	Calling // In any other call.
	Queued  // The work had been submitted.
	doings
)

func (d Doing) String() string {
	return [...]string{"host code", "launching", "copy call", "waiting", "allocating", "building", "other call", "queued"}[d]
}

var doingOfRole = map[api.Role]Doing{
	api.Launch: Launching, api.Transfer: Copying, api.Wait: Waiting, api.Allocate: Allocating, api.Free: Allocating, api.Build: Building,
}

// Activity is one thing that threads did while devices were idle.
type Activity struct {
	Doing Doing
	// Name is the function, or for host code the innermost range if there was one.
	Name string
	// Gaps counts the gaps between work in which it was met.
	Gaps uint64
	// Idle is its time in gaps, by the pattern that the time is put down to.
	Idle [Patterns]int64
	// Stack is that of the call that took most of a gap, if stacks were recorded.
	Stack *trace.Stack

	inGap, stackTook int64
}

// Total returns its time in gaps between work.
func (a *Activity) Total() (total int64) {
	for pattern, ns := range a.Idle {
		if Pattern(pattern) != StartUp {
			total += ns
		}
	}
	return total
}

func (a *Activity) noticeStack(stack *trace.Stack, took int64) {
	if stack != nil && took > a.stackTook {
		a.Stack, a.stackTook = stack, took
	}
}

// Stretch is a run of gaps that lie close together.
type Stretch struct {
	Process          *trace.Process
	Start, End, Idle int64
}

// Toll is what one [Pattern] cost.
type Toll struct {
	// Durations has its part of each gap.
	Durations
	// WorkBetween counts the pieces of work from one wait to the next, and WorkTime sums those just before each gap.
	WorkBetween uint64
	WorkTime    int64
	Worst       Stretch
}

func (t *Toll) notice(s Stretch) {
	if s.Idle > t.Worst.Idle || s.Idle == t.Worst.Idle && s.Start < t.Worst.Start {
		t.Worst = s
	}
}

// Idle says why devices were idle. Apart from [StartUp], the activities and the tolls each add up to the idle time of
// all devices.
type Idle struct {
	// Gaps has the lengths of the gaps between work.
	Gaps       Durations
	Activities []*Activity
	Tolls      [Patterns]Toll
}

type activityKey struct {
	doing Doing
	name  string
}

type idleTally struct {
	Idle
	activities map[activityKey]*Activity
	// byID has, for each function, the activity of a single call and that of a run of polls.
	byID            [api.MaxID + 1][2]*Activity
	outside, queued *Activity
	// met has the activities of the gap being explained.
	met []*Activity
}

func newIdleTally() idleTally {
	t := idleTally{activities: map[activityKey]*Activity{}}
	t.outside, t.queued = t.activity(HostCode, ""), t.activity(Queued, "")
	return t
}

func (t *idleTally) activity(doing Doing, name string) *Activity {
	a := entry(t.activities, activityKey{doing, name})
	a.Doing, a.Name = doing, name
	return a
}

func (t *idleTally) call(r *trace.Record) *Activity {
	known := &t.byID[r.Call.Function.ID][min(r.Count-1, 1)]
	if *known == nil {
		doing := cmp.Or(doingOfRole[r.Call.Function.Role], Calling)
		if r.Count > 1 {
			doing = Waiting
		}
		*known = t.activity(doing, r.Name)
	}
	return *known
}

func (t *idleTally) merge(other *idleTally) {
	t.Gaps.Merge(&other.Gaps)
	mergeRows(t.activities, other.activities, func(sum, a *Activity) {
		sum.Gaps += a.Gaps
		sum.noticeStack(a.Stack, a.stackTook)
		for pattern, ns := range a.Idle {
			sum.Idle[pattern] += ns
		}
	})
	for pattern := range t.Tolls {
		sum, toll := &t.Tolls[pattern], &other.Tolls[pattern]
		sum.Merge(&toll.Durations)
		sum.WorkBetween, sum.WorkTime = sum.WorkBetween+toll.WorkBetween, sum.WorkTime+toll.WorkTime
		sum.notice(toll.Worst)
	}
}

func (t *idleTally) list() Idle {
	maps.DeleteFunc(t.activities, func(_ activityKey, a *Activity) bool { return a.Idle == [Patterns]int64{} })
	t.Activities = slices.SortedFunc(maps.Values(t.activities), func(a, b *Activity) int {
		return cmp.Or(cmp.Compare(b.Total(), a.Total()), cmp.Compare(a.Doing, b.Doing), cmp.Compare(a.Name, b.Name))
	})
	return t.Idle
}
