// Package timeline lays a trace out as every timeline viewer needs it: on tracks whose slices nest, with each piece of
// device work tied to the call that launched it.
package timeline

import (
	"cmp"
	"fmt"
	"path"

	"github.com/gputrace/gputrace/common/filter"
	"github.com/gputrace/gputrace/common/trace"
)

// Passes is how many times [Walk] may read the trace.
const Passes = 2

// A Sink takes one process after another. What it is given is valid until the process ends, but a Slice only during
// the call.
type Sink interface {
	BeginProcess(*Process)
	// AddTrack comes before anything on the track, and after the track's Thread.
	AddTrack(*Track)
	// AddSlice is called in order of start. An error ends the walk.
	AddSlice(*Slice) error
	// SetLevel says how many bytes are allocated from a moment on.
	SetLevel(memory *Track, at int64, bytes uint64)
	EndProcess()
}

// Process is a traced process as a viewer knows it.
type Process struct {
	*trace.Process
	Name string

	// repeat counts the earlier processes, on other hosts or before an exec, that had its id.
	repeat int
	madeUp map[int]int
	// lastMadeUp is shared by all processes.
	lastMadeUp *int
}

const (
	idLimit = 1 << 22 // Linux gives no larger id.
	// mostRepeats keeps ids within 31 bits, with room above them for those that are made up.
	mostRepeats = 256
)

// ID returns its process id, or one of its thread ids, made unique. That is the id itself unless an earlier process had
// the same, as ranks in containers may.
func (p *Process) ID(id int) int {
	if p.repeat < mostRepeats {
		return id + p.repeat*idLimit
	}
	if p.madeUp[id] == 0 {
		*p.lastMadeUp++
		p.madeUp[id] = *p.lastMadeUp
	}
	return p.madeUp[id]
}

// TrackKind says what is on a track.
type TrackKind uint8

// The kinds of track.
const (
	Calls  TrackKind = iota // Of a thread.
	Ranges                  // Of a thread, with its marks.
	Work                    // Of a queue. Slices do not even nest.
	Memory                  // Levels, of a device or the host.
	Losses
)

// Track is a row of the timeline.
type Track struct {
	// Index counts a process's tracks from 0.
	Index int
	Kind  TrackKind
	// Name is shared by siblings: the tracks that overlapping slices spill onto. Sibling counts those from 0.
	Name    string
	Sibling int
	// TID is set for Calls and Ranges, and so is Thread, the first track of the thread's calls, unless this is it.
	TID    uint32
	Thread *Track
	// Device is set for Work, and for Memory but the host's.
	Device *trace.Device

	ends []int64 // Of the open slices, outermost first.
}

// Slice is a record on its track.
type Slice struct {
	*trace.Record
	Track *Track
	// Depth counts the slices round it.
	Depth int
	// Until is where it is drawn to: End, or the end of the process for an unfinished call or range.
	Until int64
	// A call that launched work has the flow ids from Flow on, and there are Launched of them. Each piece of that work
	// has one of those, and the call as its Launcher. Ids are unique in the walk and never 0.
	Flow     uint64
	Launched int
	Launcher *Slice
}

// Instant reports whether the slice is a moment. Work that was not seen to finish is that of its submission.
func (s *Slice) Instant() bool {
	return s.Kind == trace.Mark || s.Kind == trace.Loss || s.Unfinished && s.Work != nil
}

// Label returns the name to draw: the record's, but a copy has its direction too.
func Label(r *trace.Record) string {
	if r.Kind == trace.Copy {
		return [...]string{"copy", "copy h2h", "copy h2d", "copy d2h", "copy d2d"}[r.Work.Direction]
	}
	return r.Name
}

// Walk gives a sink the view's records, without allocating for each. It holds one process's work in flight, and a bit
// for each call near one that launched work.
func Walk(v *filter.View, sink Sink) error {
	seen, lastMadeUp := map[int]int{}, mostRepeats*idLimit
	links := &launches{nextFlow: 1}
	for _, p := range v.Trace.Processes {
		sink.BeginProcess(&Process{Process: p, Name: processName(p), repeat: seen[p.PID], madeUp: map[int]int{}, lastMadeUp: &lastMadeUp})
		seen[p.PID]++
		links.count(v, p)
		w := walker{view: v, sink: sink, links: links, groups: map[groupKey]*group{}}
		if err := w.walk(p); err != nil {
			return err
		}
		sink.EndProcess()
	}
	return nil
}

func processName(p *trace.Process) string {
	name := fmt.Sprintf("%s on %s", path.Base(cmp.Or(p.Program, "process")), p.Host)
	if p.Rank >= 0 {
		return fmt.Sprintf("rank %d: %s", p.Rank, name)
	}
	return name
}

type walker struct {
	view  *filter.View
	sink  Sink
	links *launches

	groups map[groupKey]*group
	last   [Losses + 1]*group
	tracks int
	// early has the memory whose level changed before the view began.
	early []*group
}

func (w *walker) walk(p *trace.Process) error {
	keep := w.view.Test()
	var s Slice
	for r := range p.Records() {
		if w.early != nil && r.Start >= w.view.Start {
			w.setEarlyLevels()
		}
		if r.Memory != nil {
			if r.Memory.Replaces != nil {
				w.changeLevel(trace.Free, r.Memory.Replaces, r.Start)
			}
			w.changeLevel(r.Kind, r.Memory, r.Start)
			continue
		}
		if keep != nil && !keep(r) {
			continue
		}
		s = Slice{Record: r, Until: r.End}
		if r.Unfinished && r.Work == nil {
			s.Until = max(p.End, r.Start)
		}
		w.place(&s)
		w.links.link(&s)
		if err := w.sink.AddSlice(&s); err != nil {
			return err
		}
	}
	w.setEarlyLevels()
	return nil
}

// changeLevel takes every allocation, since a level depends on those before the view too.
func (w *walker) changeLevel(kind trace.Kind, m *trace.Memory, at int64) {
	if m.Bytes == 0 || m.Device != nil && !w.view.HasDevice(m.Device) {
		return
	}
	g := w.group(groupKey{kind: Memory, device: m.Device})
	if kind == trace.Allocate {
		g.level += m.Bytes
	} else {
		g.level -= min(m.Bytes, g.level)
	}
	switch {
	case at < w.view.Start && !g.isEarly:
		g.isEarly, w.early = true, append(w.early, g)
	case at >= w.view.Start && at <= w.view.End:
		w.sink.SetLevel(g.siblings[0], at, g.level)
	}
}

func (w *walker) setEarlyLevels() {
	for _, g := range w.early {
		w.sink.SetLevel(g.siblings[0], w.view.Start, g.level)
	}
	w.early = nil
}
