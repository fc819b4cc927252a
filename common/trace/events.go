package trace

import (
	"cmp"

	"github.com/gputrace/gputrace/common/trace/internal/clocks"
)

// joiner turns events into records. Work and ranges are two events each, one as they begin and one as they end, and
// both carry the time of the first, so the merge delivers them together.
type joiner struct {
	*Process
	memory allocations
	scopes scopes

	// now is the time of the pairs.
	now   int64
	pairs []pair
	// held has the finished records, by start.
	held      heap[*Record]
	spare     []*Record
	spareWork []*Work
	scratch   []byte
	// names spares most ranges the allocation of theirs.
	names map[string]string
}

type pair struct {
	id uint64
	// begun is nil until the first event comes, and endedBy is 0 until the second does.
	begun   *Record
	endedBy uint16
	endedAt int64
	// ending has the words of the second event that follow the id.
	ending [3]uint64
}

func (j *joiner) hold(r *Record) { j.held.push(r.Start, r) }

// recycle takes back the record that was last given out.
func (j *joiner) recycle(r *Record) {
	if r.Work != nil {
		j.spareWork = append(j.spareWork, r.Work)
	}
	j.spare = append(j.spare, r)
}

// reuse takes the last of some spare values, or makes one.
func reuse[T any](spare *[]*T) *T {
	n := len(*spare)
	if n == 0 {
		return new(T)
	}
	value := (*spare)[n-1]
	*spare = (*spare)[:n-1]
	return value
}

func (j *joiner) begin(kind Kind, tid uint32, e *entry) *Record {
	r := reuse(&j.spare)
	*r = Record{}
	r.Kind, r.Process, r.TID, r.Start, r.End, r.Correlation, r.Count = kind, j.Process, tid, e.start, e.start, e.correlation, 1
	return r
}

func (j *joiner) pair(id uint64) *pair {
	// Only damage puts very many at one tick, and must not make the search quadratic.
	for i := len(j.pairs) - 1; i >= max(0, len(j.pairs)-1024); i-- {
		if j.pairs[i].id == id {
			return &j.pairs[i]
		}
	}
	j.pairs = append(j.pairs, pair{id: id})
	return &j.pairs[len(j.pairs)-1]
}

func (j *joiner) add(tid uint32, e *entry, w words) {
	j.now = e.start
	switch e.op {
	case eventSubmit:
		if kind := w.at(1); kind >= uint64(Kernel) && kind <= uint64(Advise) {
			j.pair(w.at(0)).begun = j.submitted(j.begin(Kind(kind), tid, e), w)
		}
	case eventRangeBegin:
		j.pair(w.at(0)).begun = j.annotate(j.begin(Range, tid, e), w, 1)
	case eventDone, eventUntimed, eventRangeEnd:
		p := j.pair(w.at(0))
		p.endedBy, p.endedAt, p.ending = e.op, e.end, [...]uint64{w.at(1), w.at(2), w.at(3)}
	case eventMark:
		j.hold(j.annotate(j.begin(Mark, tid, e), w, 0))
	case eventAllocate:
		r := j.begin(Allocate, tid, e)
		r.Name, r.Stack = Allocate.String(), j.defined.stacks.at(w.at(4))
		r.Memory = &Memory{Address: w.at(0), Bytes: w.at(1), Device: j.defined.devices.at(w.at(3), nil)}
		if kind := w.at(2); kind <= uint64(SharedMemory) {
			r.Memory.Kind = MemoryKind(kind)
		}
		r.Memory.Replaces = j.memory.add(*r.Memory)
		j.hold(r)
	case eventFree:
		r := j.begin(Free, tid, e)
		r.Name, r.Memory = Free.String(), new(j.memory.remove(w.at(0)))
		j.hold(r)
	}
}

// annotate reads the name that starts at word i. After it may come the thread that it is from, if another wrote it
// down, and the id of a text that is the name, if that is too long for an event.
func (j *joiner) annotate(r *Record, w words, i int) *Record {
	j.scratch = w.text(j.scratch[:0], i)
	r.Name, r.Correlation = j.name(j.scratch), 0
	i += 1 + (len(j.scratch)+7)/8
	r.TID = cmp.Or(uint32(w.at(i)), r.TID)
	if long := w.at(i + 1); long != 0 {
		r.Name = j.defined.text(long)
	}
	return r
}

func (j *joiner) name(text []byte) string {
	const most = 4096
	name, known := j.names[string(text)]
	if !known {
		if j.names == nil || len(j.names) == most {
			j.names = map[string]string{}
		}
		name = string(text)
		j.names[name] = name
	}
	return name
}

func (j *joiner) submitted(r *Record, w words) *Record {
	work := reuse(&j.spareWork)
	*work = Work{}
	r.Work, work.Kind, work.Queue, work.Submit = work, r.Kind, j.defined.queues.at(w.at(2), unknownQueue), r.Start
	if r.Kind == Kernel {
		work.Kernel = j.defined.kernels.at(w.at(3), unknownKernel)
		work.Grid = [3]uint64{w.at(4), w.at(5), w.at(6)}
		work.Group = [3]uint32{uint32(w.at(7)), uint32(w.at(8)), uint32(w.at(9))}
		work.SharedBytes, work.PrivateBytes = uint32(w.at(10)), uint32(w.at(11))
		r.Name, r.Stack = work.Kernel.Name(), j.defined.stacks.at(w.at(12))
		return r
	}
	r.Name, work.Bytes, work.Destination, work.Source = r.Kind.String(), w.at(3), w.at(4), w.at(5)
	r.Stack = j.defined.stacks.at(w.at(7))
	if r.Kind == Copy {
		if given := w.at(6); given <= uint64(DeviceToDevice) {
			work.Direction = Direction(given)
		}
		j.memory.classify(work)
	}
	return r
}

// finishPairs says that no event of their time is still to come.
func (j *joiner) finishPairs() {
	for i := range j.pairs {
		if p := &j.pairs[i]; p.begun != nil && j.finish(p) {
			j.scopes.place(p.begun)
			j.hold(p.begun)
		}
	}
	j.pairs = j.pairs[:0]
}

// finish completes a pair's record, and reports false for work that the runtime refused.
func (j *joiner) finish(p *pair) bool {
	r := p.begun
	switch {
	case r.Kind == Range && p.endedBy == eventRangeEnd:
		r.End = max(p.endedAt, r.Start)
	case r.Kind != Range && p.endedBy == eventDone:
		var device *clocks.Device
		if c := j.defined.clocks.at(p.ending[0], nil); c != nil {
			device = c.Device
		}
		var verdict clocks.Verdict
		r.Start, r.End, verdict = device.Place(p.ending[1], p.ending[1]+p.ending[2], r.Start, max(p.endedAt, r.Start))
		r.Work.Stamps = Stamps(verdict)
	case r.Kind != Range && p.endedBy == eventUntimed:
		r.Kind, r.Name = Loss, j.defined.text(p.ending[0])
		return p.ending[0] != 0
	default:
		r.Unfinished = true
	}
	r.Total = r.End - r.Start
	r.Shortest, r.Longest = r.Total, r.Total
	return true
}
