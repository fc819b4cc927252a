package analysis

import (
	"slices"

	"github.com/gputrace/gputrace/common/trace"
)

// Pattern is a reason for idle time. Each nanosecond of a gap is put down to one.
type Pattern uint8

// The patterns.
const (
	Overhead      Pattern = iota // The cost of handing work over, in no pattern below.
	LaunchBound                  // That cost, after short work, with no wait.
	WaitPerLaunch                // That cost, where the host waited after very little work.
	SmallCopies                  // That cost, before a small copy.
	SlowHostCode                 // Much time outside calls.
	SlowCalls                    // Much time in calls that copy, or that have no role.
	Staging                      // Much time in the call that submits a pageable copy.
	Allocation                   // Any time allocating or freeing.
	Build                        // Any time building or loading code.
	OtherDevice                  // Waiting or queued while another device of the process was busy.
	HeldBack                     // Queued for long.
	StartUp                      // Everything before a process's first work.
	Patterns
)

const (
	// brief is the most, in one gap, that any activity takes as a normal part of handing work over.
	brief = 50_000
	// longQueued is far more than an idle device takes to start work.
	longQueued = 1_000_000
	// shortWork is too little to hide the launch of the next piece.
	shortWork = 100_000
	// fewPieces of work between two waits make a wait per launch.
	fewPieces = 4
	// clockError is how much earlier than its work a wait may seem to end.
	clockError = 5_000
	// stretchBreak is the time without a pattern that ends a stretch of it.
	stretchBreak = 1_000_000
)

// gap is one span in which a device ran nothing, as far as it lies in the chosen time.
type gap struct {
	start, end int64
	spent      [doings]int64
	waited     bool
}

// look finds what the thread that submitted some work did in the gap before it, and leaves that in idle.met.
func (u *usage) look(next *trace.Record, since int64) (g gap) {
	g.start, g.end = u.view.Clip(since, next.Start)
	submit := min(max(next.Work.Submit, g.start), g.end)
	spend := func(a *Activity, ns int64) {
		if ns > 0 {
			if a.inGap == 0 {
				u.idle.met = append(u.idle.met, a)
			}
			a.inGap, g.spent[a.Doing] = a.inGap+ns, g.spent[a.Doing]+ns
		}
	}
	spend(u.idle.queued, g.end-submit)
	left := submit - g.start
	if left == 0 {
		return g
	}
	h := u.history(next.TID)
	u.catchUp(h, submit)
	for i := len(h.spans) - 1; i >= 0 && h.spans[i].end > g.start-clockError; i-- {
		s := &h.spans[i]
		if s.start >= submit {
			continue
		}
		ns := min(s.within(g.start, submit), left)
		spend(s.activity, ns)
		if left -= ns; since != u.process.Start { // Start-up has other call sites than the loop.
			s.activity.noticeStack(s.stack, ns)
		}
		g.waited = g.waited || s.activity.Doing == Waiting
	}
	spend(u.idle.outside, left)
	return g
}

func (u *usage) addStartUp(first *trace.Record, d *Device) {
	if d.blind || u.process.PausedBetween(u.process.Start, first.Start) > 0 {
		return
	}
	g := u.look(first, u.process.Start)
	var patterns [doings]Pattern
	for doing := range patterns {
		patterns[doing] = StartUp
	}
	u.charge(&g, d, &patterns)
}

func (u *usage) addGap(next *trace.Record, d *Device) {
	if d.blind || u.process.PausedBetween(d.busyUntil, next.Start) > 0 {
		start, end := u.view.Clip(d.busyUntil, next.Start)
		d.unseen, d.blind = d.unseen+end-start, false
		return
	}
	g := u.look(next, d.busyUntil)
	if g.end > g.start {
		u.idle.Gaps.AddOne(g.end - g.start)
		for _, a := range u.idle.met {
			a.Gaps++
		}
		patterns := u.explain(&g, next, d)
		u.charge(&g, d, &patterns)
	}
	if g.waited || g.end == g.start {
		d.sinceWait = 0
	}
}

// explain gives the pattern for the time of each activity in a gap.
func (u *usage) explain(g *gap, next *trace.Record, d *Device) (patterns [doings]Pattern) {
	handover := Overhead
	switch {
	case isSmallCopy(next):
		handover = SmallCopies
	case g.waited && d.sinceWait <= fewPieces:
		handover = WaitPerLaunch
	case !g.waited && d.lastLength < shortWork:
		handover = LaunchBound
	}
	ifOver := func(doing Doing, limit int64, pattern Pattern) Pattern {
		if g.spent[doing] > limit {
			return pattern
		}
		return handover
	}
	patterns = [doings]Pattern{
		Launching: handover, Waiting: handover, Allocating: Allocation, Building: Build,
		HostCode: ifOver(HostCode, brief, SlowHostCode), Calling: ifOver(Calling, brief, SlowCalls),
		Copying: ifOver(Copying, brief, SlowCalls), Queued: ifOver(Queued, longQueued, HeldBack),
	}
	if next.Work.Pageable && !isSmallCopy(next) {
		patterns[Copying] = Staging
	}
	// The other device must have worked through much of the gap, and ended in it.
	if slices.ContainsFunc(u.used, func(other *Device) bool { return other.busyUntil > (g.start+g.end)/2 && other.busyUntil <= next.Start }) {
		patterns[Waiting], patterns[Queued] = ifOver(Waiting, brief, OtherDevice), ifOver(Queued, brief, OtherDevice)
	}
	return patterns
}

func (u *usage) charge(g *gap, d *Device, patterns *[doings]Pattern) {
	var parts [Patterns]int64
	for _, a := range u.idle.met {
		pattern := patterns[a.Doing]
		a.Idle[pattern], parts[pattern], a.inGap = a.Idle[pattern]+a.inGap, parts[pattern]+a.inGap, 0
	}
	u.idle.met = u.idle.met[:0]
	for pattern, ns := range parts {
		if ns == 0 {
			continue
		}
		toll, stretch := &u.idle.Tolls[pattern], &d.stretches[pattern]
		toll.AddOne(ns)
		toll.WorkBetween, toll.WorkTime = toll.WorkBetween+d.sinceWait, toll.WorkTime+d.lastLength
		if stretch.Process == nil || g.start-stretch.End > stretchBreak {
			*stretch = Stretch{Process: u.process, Start: g.start}
		}
		stretch.End, stretch.Idle = g.end, stretch.Idle+ns
		toll.notice(*stretch)
	}
}
