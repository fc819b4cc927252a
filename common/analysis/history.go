package analysis

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/gputrace/gputrace/common/trace"
)

// history is what one thread has lately done. Work is met when it starts, which is after the gap before it, so that
// gap is explained by looking back.
type history struct {
	tid uint32
	// spans are in order of end, and reach up to known.
	spans []span
	known int64
	// inScope is the activity of host code in the innermost range.
	scope   *trace.Scope
	inScope *Activity
	// blockedFrom and blockedUntil bound its last blocking transfer.
	blockedFrom, blockedUntil int64
	// room is the number of spans at which they are next tidied.
	room int
}

// span has total nanoseconds of one activity, taken as spread evenly from start to end.
type span struct {
	start, end, total int64
	activity          *Activity
	stack             *trace.Stack
}

func (s *span) within(start, end int64) int64 {
	overlap := min(s.end, end) - max(s.start, start)
	switch {
	case overlap <= 0:
		return 0
	case s.total == s.end-s.start:
		return overlap
	default:
		return int64(float64(s.total) * float64(overlap) / float64(s.end-s.start))
	}
}

// recentSpans are always kept exact.
const recentSpans = 256

func (u *usage) history(tid uint32) *history {
	if h := u.recent[tid%recentThreads]; h != nil && h.tid == tid {
		return h
	}
	return u.findHistory(tid)
}

func (u *usage) findHistory(tid uint32) *history {
	h := u.histories[tid]
	if h == nil {
		h = &history{tid: tid, known: math.MinInt64, blockedUntil: math.MinInt64, room: 4 * recentSpans}
		u.histories[tid] = h
	}
	u.recent[tid%recentThreads] = h
	return h
}

func (u *usage) addCall(r *trace.Record) {
	if r.Parent != 0 {
		return
	}
	h := u.history(r.TID)
	u.catchUp(h, r.Start)
	if r.Call.Function.Blocking {
		h.blockedFrom, h.blockedUntil = r.Start, r.End
	}
	if r.End > h.known {
		start := max(r.Start, h.known)
		u.remember(h, start, r.End, min(r.Total, r.End-start), u.idle.call(r), r.Stack)
	}
}

func (u *usage) addRange(r *trace.Record) {
	h := u.history(r.TID)
	u.catchUp(h, r.Start)
	u.enter(h, r.Scope)
}

func (u *usage) enter(h *history, scope *trace.Scope) {
	if h.scope = scope; scope == nil {
		return
	}
	row := u.ranges.row(scope.Name)
	if row.hostCode == nil {
		row.hostCode = u.idle.activity(HostCode, row.Name)
	}
	h.inScope = row.hostCode
}

// catchUp notes the ranges that a thread was in, outside any call, up to a time.
func (u *usage) catchUp(h *history, now int64) {
	for h.scope != nil && h.known < now {
		if h.known >= h.scope.End {
			u.enter(h, h.scope.At(h.known+1))
			continue
		}
		end := min(now, h.scope.End)
		u.remember(h, h.known, end, end-h.known, h.inScope, nil)
	}
	h.known = max(h.known, now)
}

func (u *usage) remember(h *history, start, end, total int64, activity *Activity, stack *trace.Stack) {
	if len(h.spans) >= h.room {
		u.tidy(h)
	}
	h.spans, h.known = append(h.spans, span{}), end
	s := &h.spans[len(h.spans)-1] // A literal would be built on the stack and copied, which stalls.
	s.start, s.end, s.total, s.activity, s.stack = start, end, total, activity, stack
}

// tidy bounds a history. The next gap of each device starts where its work now ends, so older spans that lie between
// the same two such ends can be summed with no loss, and those before all of them can go.
func (u *usage) tidy(h *history) {
	type key struct {
		activity   *Activity
		endsBefore int
	}
	old, recent := h.spans[:len(h.spans)-recentSpans], h.spans[len(h.spans)-recentSpans:]
	old = old[sort.Search(len(old), func(i int) bool {
		return len(u.used) == 0 || slices.ContainsFunc(u.used, func(d *Device) bool { return old[i].end > d.busyUntil })
	}):]
	kept, places := h.spans[:0], map[key]int{}
	for _, s := range old {
		k := key{activity: s.activity}
		for _, d := range u.used {
			if s.start >= d.busyUntil {
				k.endsBefore += 2
			} else if s.end > d.busyUntil {
				k.endsBefore++
			}
		}
		if i, found := places[k]; found {
			kept[i].end, kept[i].total = s.end, kept[i].total+s.total
		} else {
			places[k], kept = len(kept), append(kept, s)
		}
	}
	slices.SortFunc(kept, func(a, b span) int { return cmp.Compare(a.end, b.end) })
	h.spans = h.spans[:len(kept)+copy(h.spans[len(kept):], recent)]
	h.room = max(h.room, 2*len(h.spans))
}
