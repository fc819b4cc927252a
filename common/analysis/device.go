package analysis

import (
	"math"
	"slices"

	"github.com/gputrace/gputrace/common/trace"
)

// SmallCopy is the most bytes of a copy whose time is mostly fixed cost.
const SmallCopy = 64 << 10

// Copies sums up one class of copy.
type Copies struct {
	Count, Bytes uint64
	Time         int64
}

// Add adds more of them.
func (c *Copies) Add(more Copies) {
	c.Count, c.Bytes, c.Time = c.Count+more.Count, c.Bytes+more.Bytes, c.Time+more.Time
}

// Device sums up one process's use of a device. No time counts twice, however much work ran in it.
type Device struct {
	Process *trace.Process
	*trace.Device
	Work uint64
	// Active runs from the start of the first work to the end of the last. It leaves out the gaps in which work may have
	// run unseen: those that touch a pause, or follow work that could not be timed.
	Active int64
	// Busy is when any work ran, Computing when a kernel did, and Copying when any other did.
	Busy, Computing, Copying int64
	// Small has the copies up to [SmallCopy]. Pageable and Pinned have the larger ones to and from the host.
	Small, Pageable, Pinned Copies

	first                              int64
	busyUntil, computeUntil, copyUntil int64
	// lastLength is that of the work that ends at busyUntil.
	lastLength int64
	// sinceWait counts the work since the last gap in which the host waited.
	sinceWait uint64
	unseen    int64
	// blind is set from work that could not be timed until the next gap has passed.
	blind     bool
	stretches [Patterns]Stretch
}

// Overlap returns the time in which kernels and other work both ran.
func (d *Device) Overlap() int64 { return d.Computing + d.Copying - d.Busy }

// Idle returns the time between pieces of work.
func (d *Device) Idle() int64 { return d.Active - d.Busy }

// usage follows one process's devices, and its threads to tell why those were idle.
type usage struct {
	*tally
	process *trace.Process
	// used has the devices that have run work. There are few.
	used      []*Device
	histories map[uint32]*history
	recent    [recentThreads]*history
}

func newUsage(t *tally, p *trace.Process) *usage {
	return &usage{tally: t, process: p, histories: map[uint32]*history{}}
}

// addWork reports whether the work found its device idle when it was submitted.
func (u *usage) addWork(r *trace.Record) (foundIdle bool) {
	if r.Kind == trace.Loss {
		r = u.estimate(r)
	}
	timed := r.Kind != trace.Loss && !r.Unfinished && r.Work.Stamps != trace.StampsUnusable
	d := u.device(r)
	if r.Kind != trace.Loss && !r.Unfinished && u.view.Covers(r) {
		d.Work++
		d.classify(r)
	}
	switch {
	case !timed:
		d.blind = true
		return false
	case d.busyUntil == math.MinInt64:
		if d.first = r.Start; !slices.ContainsFunc(u.used, func(d *Device) bool { return d.busyUntil != math.MinInt64 }) {
			u.addStartUp(r, d)
		}
	case r.Start > d.busyUntil:
		u.addGap(r, d)
	}
	foundIdle = d.busyUntil <= r.Work.Submit
	if d.sinceWait++; r.End >= d.busyUntil {
		d.lastLength = r.Total
	}
	u.extend(&d.Busy, &d.busyUntil, r)
	if r.Kind == trace.Kernel {
		u.extend(&d.Computing, &d.computeUntil, r)
	} else {
		u.extend(&d.Copying, &d.copyUntil, r)
	}
	return foundIdle
}

// estimate takes a transfer that could not be timed to last as long as the call that blocked for it, if one did.
func (u *usage) estimate(loss *trace.Record) *trace.Record {
	h := u.history(loss.TID)
	if h.blockedUntil < loss.Start {
		return loss
	}
	r := loss.Clone()
	r.Kind, r.Work.Submit = r.Work.Kind, h.blockedFrom
	r.Start, r.End, r.Total = h.blockedFrom, h.blockedUntil, h.blockedUntil-h.blockedFrom
	return r
}

func (u *usage) device(r *trace.Record) *Device {
	for _, d := range u.used {
		if d.Device == r.Work.Queue.Device {
			return d
		}
	}
	const before = math.MinInt64
	d := &Device{Process: u.process, Device: r.Work.Queue.Device, busyUntil: before, computeUntil: before, copyUntil: before}
	u.used = append(u.used, d)
	return d
}

// extend adds work to a union of spans that has the given length and end.
func (u *usage) extend(length, until *int64, r *trace.Record) {
	start, end := u.view.Clip(max(r.Start, *until), r.End)
	*length, *until = *length+end-start, max(*until, r.End)
}

func isSmallCopy(r *trace.Record) bool { return r.Kind == trace.Copy && r.Work.Bytes <= SmallCopy }

func (d *Device) classify(r *trace.Record) {
	one := Copies{1, r.Work.Bytes, r.Total}
	switch {
	case isSmallCopy(r):
		d.Small.Add(one)
	case r.Work.Pageable:
		d.Pageable.Add(one)
	case r.Work.Direction == trace.HostToDevice, r.Work.Direction == trace.DeviceToHost:
		d.Pinned.Add(one)
	}
}

func (u *usage) finish() []*Device {
	for _, d := range u.used {
		if d.busyUntil != math.MinInt64 {
			start, end := u.view.Clip(d.first, d.busyUntil)
			d.Active = end - start - d.unseen
		}
	}
	return slices.DeleteFunc(u.used, func(d *Device) bool { return d.Work == 0 && d.Active == 0 })
}
