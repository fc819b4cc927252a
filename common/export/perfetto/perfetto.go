// Package perfetto writes a trace in Perfetto's own protobuf format.
//
// Each track is a packet sequence of its own. Its events then need not name it, and their times are small steps.
package perfetto

import (
	"io"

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
	// interned has a bit for each event name.
	interned []uint64
}

func (e *encoder) newID() uint64 {
	e.lastID++
	return e.lastID + 1 // Sequence 1 is the tracing service's.
}

func (e *encoder) BeginProcess(p *timeline.Process) {
	e.process, e.processID, e.tracks = p, e.newID(), nil
	process := message{}.Uint(processPID, uint64(p.ID(p.PID))).Text(processName, p.Name)
	e.addPacket(message{}.Uint(packetSequence, e.processID).
		Nested(packetTrack, message{}.Uint(trackUUID, e.processID).Nested(trackProcess, process)))
}

func (e *encoder) addPacket(packet message) { e.batch = e.batch.Nested(tracePacket, packet) }

func (e *encoder) AddTrack(of *timeline.Track) {
	t := &track{id: e.newID(), now: e.origin}
	e.tracks = append(e.tracks, t)

	clocks := message{}.Uint(snapshotPrimary, clockMonotonic).
		Nested(snapshotClock, message{}.Uint(clockID, clockMonotonic).Uint(clockTimestamp, uint64(t.now))).
		Nested(snapshotClock, message{}.Uint(clockID, clockOfSequence).Uint(clockTimestamp, uint64(t.now)).Uint(clockIncremental, 1))
	defaults := message{}.Uint(defaultsClock, clockOfSequence).Nested(defaultsEvent, message{}.Uint(eventTrack, t.id))
	e.addPacket(message{}.Uint(packetSequence, t.id).Uint(packetFlags, stateCleared).Nested(packetClockSnapshot, clocks).
		Nested(packetDefaults, defaults).Nested(packetInterned, commonNames()))
	e.addPacket(message{}.Uint(packetSequence, t.id).Uint(packetTimestamp, 0).Nested(packetTrack, e.describe(of, t)))
}

func (e *encoder) describe(of *timeline.Track, t *track) message {
	m, p := message{}.Uint(trackUUID, t.id), e.process
	switch {
	case of.Thread != nil:
		return m.Text(trackName, of.Name).Uint(trackParent, e.tracks[of.Thread.Index].id)
	case of.Kind == timeline.Calls:
		return m.Nested(trackThread, message{}.Uint(threadPID, uint64(p.ID(p.PID))).
			Uint(threadTID, uint64(p.ID(int(of.TID)))).Text(threadName, "thread"))
	case of.Kind == timeline.Memory:
		m = m.Nested(trackCounter, message{}.Uint(counterUnit, unitBytes))
	}
	return m.Text(trackName, of.Name).Uint(trackParent, e.processID)
}

// openPacket begins the packet of an event.
func (e *encoder) openPacket(t *track, at int64) (message, int) {
	step := max(at-t.now, 0)
	t.now += step
	m, packet := e.batch.Open(tracePacket)
	return m.Uint(packetTimestamp, uint64(step)).Uint(packetSequence, t.id).Uint(packetFlags, stateNeeded), packet
}

// endSlices ends a track's innermost slices until so many are open.
func (e *encoder) endSlices(t *track, depth int) {
	for i := len(t.ends) - 1; i >= depth; i-- {
		m, packet := e.openPacket(t, t.ends[i])
		m, event := m.Open(packetEvent)
		e.batch, t.ends = m.Uint(eventType, typeEnd).Close(event).Close(packet), t.ends[:i]
	}
}

func (e *encoder) AddSlice(s *timeline.Slice) error {
	t := e.tracks[s.Track.Index]
	e.endSlices(t, s.Depth)
	m, packet := e.openPacket(t, s.Start)
	m, nameID := t.internName(m, s.Record)
	m, event := m.Open(packetEvent)
	if s.Instant() {
		m = m.Uint(eventType, typeInstant)
	} else {
		m, t.ends = m.Uint(eventType, typeBegin), append(t.ends, s.Until)
	}
	if m = m.Uint(eventCategory, categoryID(s.Kind)); nameID != 0 {
		m = m.Uint(eventNameID, nameID)
	} else {
		m = m.Text(eventName, timeline.Label(s.Record))
	}
	if s.Kind == trace.Call {
		if m = e.calls.AppendParams(m, &s.Call); !s.Unfinished {
			m = append(m, e.calls.ResultOf(&s.Call)...)
		}
	}
	e.details.Set(s)
	for i := range e.details {
		m = appendDetail(m, &e.details[i])
	}
	for i := range s.Launched {
		m = m.Fixed(eventFlow, s.Flow+uint64(i))
	}
	if s.Launcher != nil {
		m = m.Fixed(eventFlowEnd, s.Flow)
	}
	e.batch = m.Close(event).Close(packet)
	e.flushIfFull()
	return e.err
}

func (e *encoder) SetLevel(memory *timeline.Track, at int64, bytes uint64) {
	m, packet := e.openPacket(e.tracks[memory.Index], at)
	m, event := m.Open(packetEvent)
	e.batch = m.Uint(eventType, typeCounterValue).Uint(eventCounter, bytes).Close(event).Close(packet)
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
