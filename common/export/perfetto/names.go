package perfetto

import (
	"sync"

	"github.com/gputrace/gputrace/common/api"
	"github.com/gputrace/gputrace/common/export/timeline"
	"github.com/gputrace/gputrace/common/trace"
)

// The ids of interned names, which start at 1, follow from what they name.

const (
	resultID      = 1 + uint64(timeline.Keys)
	firstKernelID = 1 + api.MaxID + 1
)

func categoryID(k trace.Kind) uint64    { return 1 + uint64(k) }
func detailID(k timeline.Key) uint64    { return 1 + uint64(k) }
func functionID(f *api.Function) uint64 { return 1 + uint64(f.ID) }
func paramID(f *api.Function, i int) uint64 {
	return resultID + 1 + uint64(f.ID)*api.MaxWords + uint64(i)
}

// commonNames is the InternedData with which every sequence starts.
var commonNames = sync.OnceValue(func() (m message) {
	for kind := range trace.Loss + 1 {
		m = intern(m, internedCategory, categoryID(kind), kind.String())
	}
	for key := range timeline.Keys {
		m = intern(m, internedAnnotationName, detailID(key), key.String())
	}
	return intern(m, internedAnnotationName, resultID, "result")
})

// isNew notes that a sequence has interned an event's name, and reports whether it had not before.
func (t *track) isNew(id uint64) bool {
	for uint64(len(t.interned)) <= id/64 {
		t.interned = append(t.interned, 0)
	}
	before := t.interned[id/64]
	t.interned[id/64] |= 1 << (id % 64)
	return t.interned[id/64] != before
}

// internName returns the id of a function's or kernel's name, and adds it to the packet if it is new to the sequence.
// It returns 0 for other names, of which there may be no end.
func (t *track) internName(packet message, r *trace.Record) (message, uint64) {
	switch r.Kind {
	case trace.Call:
		f := r.Call.Function
		if t.isNew(functionID(f)) {
			names := intern(nil, internedEventName, functionID(f), f.Name)
			for i := range f.Params {
				names = intern(names, internedAnnotationName, paramID(f, i), f.Params[i].Name)
			}
			packet = packet.Nested(packetInterned, names)
		}
		return packet, functionID(f)
	case trace.Kernel:
		id := firstKernelID + uint64(r.Work.Kernel.ID)
		if t.isNew(id) {
			packet = packet.Nested(packetInterned, intern(nil, internedEventName, id, r.Name))
		}
		return packet, id
	default:
		return packet, 0
	}
}
