// Package perfetto writes a trace in Perfetto's own protobuf format.
//
// Each track is a packet sequence of its own. Its events then need not name it, and their times are small steps.
package perfetto

import (
	"io"

	"github.com/gputrace/gputrace/common/api"
	"github.com/gputrace/gputrace/common/export/internal/arguments"
	"github.com/gputrace/gputrace/common/export/timeline"
	"github.com/gputrace/gputrace/common/filter"
	"github.com/gputrace/gputrace/common/trace"
)

// Write returns the size of the packets before compression, which is what a viewer's memory depends on.
func Write(w io.Writer, v *filter.View) (size int64, err error) {
	e := &encoder{out: newCompressor(w), origin: v.Origin, calls: arguments.Writer{Param: appendParam, Result: appendResult}}
	if err := timeline.Walk(v, e); err != nil {
		return 0, err
	}
	if e.err == nil {
		e.err = e.out.close(e.batch)
	}
	return e.out.size, e.err
}

type encoder struct {
	out    *compressor
	err    error
	batch  message
	origin int64
	// lastID is that of the last process or track. A track's serves as its uuid and as its sequence's id.
	lastID uint64

	process   *timeline.Process
	processID uint64
	tracks    []*track
	calls     arguments.Writer
	details   timeline.Details
}

type track struct {
	id   uint64
	now  int64
	ends []int64 // Of the slices that have begun and not ended.
	// These have the names that the sequence has interned.
	functions [(api.MaxID + 1) / 64]uint64
	kernels   map[*trace.KernelInfo]uint64
}

func (e *encoder) newID() uint64 {
	e.lastID++
	return e.lastID + 1 // Sequence 1 is the tracing service's.
}

func (e *encoder) BeginProcess(p *timeline.Process) {
	e.process, e.processID, e.tracks = p, e.newID(), nil
	process := message{}.uint(processPID, uint64(p.ID(p.PID))).text(processName, p.Name)
	e.addPacket(message{}.uint(packetSequence, e.processID).
		nested(packetTrack, message{}.uint(trackUUID, e.processID).nested(trackProcess, process)))
}

func (e *encoder) addPacket(packet message) { e.batch = e.batch.nested(tracePacket, packet) }

func (e *encoder) AddTrack(of *timeline.Track) {
	t := &track{id: e.newID(), now: e.origin}
	e.tracks = append(e.tracks, t)

	clocks := message{}.uint(snapshotPrimary, clockMonotonic).
		nested(snapshotClock, message{}.uint(clockID, clockMonotonic).uint(clockTimestamp, uint64(t.now))).
		nested(snapshotClock, message{}.uint(clockID, clockOfSequence).uint(clockTimestamp, uint64(t.now)).uint(clockIncremental, 1))
	defaults := message{}.uint(defaultsClock, clockOfSequence).nested(defaultsEvent, message{}.uint(eventTrack, t.id))
	e.addPacket(message{}.uint(packetSequence, t.id).uint(packetFlags, stateCleared).nested(packetClockSnapshot, clocks).
		nested(packetDefaults, defaults).nested(packetInterned, commonNames()))
	e.addPacket(message{}.uint(packetSequence, t.id).uint(packetTimestamp, 0).nested(packetTrack, e.describe(of, t)))
}

func (e *encoder) describe(of *timeline.Track, t *track) message {
	m, p := message{}.uint(trackUUID, t.id), e.process
	switch {
	case of.Thread != nil:
		return m.text(trackName, of.Name).uint(trackParent, e.tracks[of.Thread.Index].id)
	case of.Kind == timeline.Calls:
		return m.nested(trackThread, message{}.uint(threadPID, uint64(p.ID(p.PID))).
			uint(threadTID, uint64(p.ID(int(of.TID)))).text(threadName, "thread"))
	case of.Kind == timeline.Memory:
		m = m.nested(trackCounter, message{}.uint(counterUnit, unitBytes))
	}
	return m.text(trackName, of.Name).uint(trackParent, e.processID)
}

// openPacket begins the packet of an event.
func (e *encoder) openPacket(t *track, at int64) (message, int) {
	step := max(at-t.now, 0)
	t.now += step
	m, packet := e.batch.open(tracePacket)
	return m.uint(packetTimestamp, uint64(step)).uint(packetSequence, t.id).uint(packetFlags, stateNeeded), packet
}

// endSlices ends a track's innermost slices until so many are open.
func (e *encoder) endSlices(t *track, depth int) {
	for i := len(t.ends) - 1; i >= depth; i-- {
		m, packet := e.openPacket(t, t.ends[i])
		m, event := m.open(packetEvent)
		e.batch, t.ends = m.uint(eventType, typeEnd).close(event).close(packet), t.ends[:i]
	}
}

func (e *encoder) AddSlice(s *timeline.Slice) error {
	t := e.tracks[s.Track.Index]
	e.endSlices(t, s.Depth)
	m, packet := e.openPacket(t, s.Start)
	m, nameID := t.internName(m, s.Record)
	m, event := m.open(packetEvent)
	if s.Instant() {
		m = m.uint(eventType, typeInstant)
	} else {
		m, t.ends = m.uint(eventType, typeBegin), append(t.ends, s.Until)
	}
	if m = m.uint(eventCategory, categoryID(s.Kind)); nameID != 0 {
		m = m.uint(eventNameID, nameID)
	} else {
		m = m.text(eventName, timeline.Label(s.Record))
	}
	if s.Kind == trace.Call {
		if m = e.calls.AppendParams(m, &s.Call); !s.Unfinished {
			m = append(m, e.calls.ResultOf(&s.Call)...)
		}
	}
	e.details.Set(s)
	for i := range e.details {
		m = m.detail(&e.details[i])
	}
	for i := range s.Launched {
		m = m.fixed(eventFlow, s.Flow+uint64(i))
	}
	if s.Launcher != nil {
		m = m.fixed(eventFlowEnd, s.Flow)
	}
	e.batch = m.close(event).close(packet)
	e.flushIfFull()
	return e.err
}

func (e *encoder) SetLevel(memory *timeline.Track, at int64, bytes uint64) {
	m, packet := e.openPacket(e.tracks[memory.Index], at)
	m, event := m.open(packetEvent)
	e.batch = m.uint(eventType, typeCounterValue).uint(eventCounter, bytes).close(event).close(packet)
	e.flushIfFull()
}

func (e *encoder) EndProcess() {
	for _, t := range e.tracks {
		e.endSlices(t, 0)
		e.flushIfFull()
	}
}

func (e *encoder) flushIfFull() {
	switch {
	case e.err != nil:
		e.batch = e.batch[:0]
	case len(e.batch) >= batchSize:
		e.batch, e.err = e.out.swap(e.batch)
	}
}
