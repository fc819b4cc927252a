// Package chrome writes a trace in Chrome's Trace Event Format, an event a line.
package chrome

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/gputrace/gputrace/common/api"
	"github.com/gputrace/gputrace/common/export/internal/arguments"
	"github.com/gputrace/gputrace/common/export/timeline"
	"github.com/gputrace/gputrace/common/filter"
	"github.com/gputrace/gputrace/common/text"
	"github.com/gputrace/gputrace/common/trace"
)

// Write returns the size of what it wrote. Times count from baseTimeNanoseconds, so that a double holds them exactly.
func Write(w io.Writer, v *filter.View) (size int64, err error) {
	e := &encoder{out: bufio.NewWriterSize(w, 256<<10), origin: v.Origin, lastTID: firstMadeUpTID, calls: arguments.NewJSON(api.JSON)}
	e.write(fmt.Appendf(nil, `{"displayTimeUnit":"ns","baseTimeNanoseconds":%d,"traceEvents":[`, v.Origin))
	if err := timeline.Walk(v, e); err != nil {
		return 0, err
	}
	e.write([]byte("\n]}\n"))
	return e.size, e.out.Flush()
}

// The format has only threads, so every other track poses as one, with an id that no thread has.
const firstMadeUpTID = 2_000_000_000

type encoder struct {
	out       *bufio.Writer
	size      int64
	err       error
	separator string
	origin    int64
	lastTID   int

	process *timeline.Process
	places  []string // The pid and tid members for each track.
	calls   *arguments.Writer
	details timeline.Details
}

func (e *encoder) write(b []byte) {
	_, e.err = e.out.Write(b) // An error sticks.
	e.size += int64(len(b))
}

// begin starts an event, in the writer's own buffer.
func (e *encoder) begin(phase, category, name, place string) []byte {
	b := append(append(append(e.out.AvailableBuffer(), e.separator...), "\n"+`{"ph":"`...), phase...)
	e.separator = ","
	b = append(append(append(b, `","cat":"`...), category...), `","name":`...)
	return append(text.AppendJSON(b, name), place...)
}

func appendMicroseconds(b []byte, key string, ns int64) []byte {
	ns = max(ns, 0)
	// Perfetto multiplies and then rounds down, so 1.001 would lose a nanosecond, which can make slices cross.
	if us := float64(ns) / 1000; int64(us*1000) < ns {
		return strconv.AppendFloat(append(b, key...), math.Nextafter(us, math.Inf(1)), 'f', -1, 64)
	}
	b = strconv.AppendInt(append(b, key...), ns/1000, 10)
	return append(b, '.', byte('0'+ns/100%10), byte('0'+ns/10%10), byte('0'+ns%10))
}

func (e *encoder) name(what, place, name string) {
	b := append(e.begin("M", "__metadata", what, place), `,"args":{"name":`...)
	e.write(append(text.AppendJSON(b, name), "}}"...))
}

func (e *encoder) place(tid int) string {
	return fmt.Sprintf(`,"pid":%d,"tid":%d`, e.process.ID(e.process.PID), tid)
}

func (e *encoder) BeginProcess(p *timeline.Process) {
	e.process, e.places = p, nil
	e.name("process_name", e.place(p.ID(p.PID)), p.Name)
}

func (e *encoder) AddTrack(t *timeline.Track) {
	tid := e.process.ID(int(t.TID))
	if t.Kind != timeline.Calls || t.Sibling > 0 {
		e.lastTID++
		tid = e.lastTID
	}
	e.places = append(e.places, e.place(tid))
	if t.Kind != timeline.Memory {
		e.name("thread_name", e.places[t.Index], t.Name)
	}
}

func (e *encoder) AddSlice(s *timeline.Slice) error {
	place := e.places[s.Track.Index]
	var b []byte
	// A flow binds only to a slice, so unfinished work is one of no length.
	if s.Instant() && !s.Kind.OnDevice() {
		b = append(e.begin("i", s.Kind.String(), s.Name, place), `,"s":"t"`...)
	} else {
		b = appendMicroseconds(e.begin("X", s.Kind.String(), timeline.Label(s.Record), place), `,"dur":`, s.Until-s.Start)
	}
	b = appendMicroseconds(b, `,"ts":`, s.Start-e.origin)
	e.write(append(e.appendArgs(append(b, `,"args":{`...), s), "}}"...))
	for i := range s.Launched {
		e.flow("s", place, s.Flow+uint64(i), s.Start)
	}
	if s.Launcher != nil {
		e.flow("f", place, s.Flow, s.Start)
	}
	return e.err
}

func (e *encoder) appendArgs(b []byte, s *timeline.Slice) []byte {
	key := func(name string) {
		if b[len(b)-1] != '{' {
			b = append(b, ',')
		}
		b = append(append(append(b, '"'), name...), `":`...)
	}
	if s.Kind == trace.Call {
		if b = e.calls.AppendParams(b, &s.Call); !s.Unfinished && s.Call.Function.Result.Kind != api.Void {
			key("result")
			b = append(b, e.calls.ResultOf(&s.Call)...)
		}
	}
	e.details.Set(s)
	for i := range e.details {
		d := &e.details[i]
		switch key(d.Key.String()); d.Form {
		case timeline.Text:
			b = text.AppendJSON(b, d.Text)
		case timeline.Address:
			b = append(d.AppendText(append(b, '"')), '"')
		case timeline.Triple:
			b = append(d.AppendText(append(b, '[')), ']')
		default:
			b = d.AppendText(b)
		}
	}
	return b
}

func (e *encoder) flow(phase, place string, id uint64, at int64) {
	b := appendMicroseconds(e.begin(phase, "launch", "launch", place), `,"ts":`, at-e.origin)
	e.write(append(strconv.AppendUint(append(b, `,"bp":"e","id":`...), id, 10), '}'))
}

func (e *encoder) SetLevel(memory *timeline.Track, at int64, bytes uint64) {
	b := appendMicroseconds(e.begin("C", "memory", memory.Name, e.places[memory.Index]), `,"ts":`, at-e.origin)
	e.write(append(strconv.AppendUint(append(b, `,"args":{"bytes":`...), bytes, 10), "}}"...))
}

func (e *encoder) EndProcess() {}
