package trace

import (
	"slices"

	"github.com/gputrace/gputrace/common/api"
	"github.com/gputrace/gputrace/common/trace/internal/clocks"
)

// Kind says what a [Record] is.
type Kind uint8

// The kinds of record. Later versions may add more.
const (
	Call Kind = iota
	Kernel
	Copy
	Fill
	Prefetch
	Advise
	Allocate
	Free
	Range
	Mark
	Loss
)

var kindNames = [...]string{"call", "kernel", "copy", "fill", "prefetch", "advise", "allocate", "free", "range", "mark", "loss"}

func (k Kind) String() string { return kindNames[k] }

// OnDevice reports whether records of this kind are work that a device did.
func (k Kind) OnDevice() bool { return k >= Kernel && k <= Advise }

// Record is one thing that happened. A reader reuses it, and the slices in it, for the next: use [Record.Clone] to
// keep or change one.
type Record struct {
	Kind Kind
	// Unfinished marks what was not seen to end: End then equals Start. Unfinished device work starts at its submission.
	Unfinished bool
	// TID is the thread that made the call, submitted the work or began the range.
	TID     uint32
	Process *Process
	// Start and End are nanoseconds on the trace's one timeline.
	Start, End int64
	// Correlation is a call's id, unique in its process. Device work and allocations have that of the call that caused
	// them, or 0 if that was not traced.
	Correlation uint64
	// Parent is the Correlation of the call inside which a call was made, or 0.
	Parent uint64
	// Name is a function's C name, a kernel's demangled name, a range's or mark's text, or the reason for a loss. For
	// other kinds it is the kind's name.
	Name string
	// Count is 1, but for folded polls, and for a loss, where it counts what is missing.
	Count uint64
	// Total is the time spent: End less Start, but for folded polls. Those also have their Shortest and Longest call.
	Total, Shortest, Longest int64

	// Call is set for a [Call].
	Call api.Call
	// Work is set for device work, and for the [Loss] of a piece of it that ran but could not be timed.
	Work *Work
	// Memory is set for [Allocate] and [Free]. The free of what was not seen allocated has only an address.
	Memory *Memory
	// Stack is where a call was made, or where work or memory was asked for, if stacks were recorded for it.
	Stack *Stack
	// Scope is, for device work, the innermost range that its thread was in when it submitted it, or nil. For a
	// [Range] it is that range.
	Scope *Scope
}

// Clone returns a copy that stays valid.
func (r *Record) Clone() *Record {
	c := *r
	c.Call.Words, c.Call.Tail = slices.Clone(r.Call.Words), slices.Clone(r.Call.Tail)
	if r.Work != nil {
		c.Work = new(*r.Work)
	}
	if r.Memory != nil {
		c.Memory = new(*r.Memory)
	}
	return &c
}

// Runtime returns the name of the runtime that a call or piece of device work belongs to, or "".
func (r *Record) Runtime() string {
	switch {
	case r.Kind == Call:
		return r.Call.Function.API.Runtime
	case r.Work != nil:
		return r.Work.Queue.Device.Runtime
	case r.Memory != nil && r.Memory.Device != nil:
		return r.Memory.Device.Runtime
	}
	return ""
}

// Direction says where a copy goes from and to.
type Direction uint8

// The directions. Records that are not copies have none.
const (
	NoDirection Direction = iota
	HostToHost
	HostToDevice
	DeviceToHost
	DeviceToDevice
)

func (d Direction) String() string { return [...]string{"", "h2h", "h2d", "d2h", "d2d"}[d] }

// Stamps says how far the device's own stamps for some work could be believed.
type Stamps uint8

// What may be wrong with stamps.
const (
	// StampsSound lay between the work's submission and the sight of its completion.
	StampsSound = Stamps(clocks.Sound)
	// StampsShifted did not, and the work was moved there whole.
	StampsShifted = Stamps(clocks.Shifted)
	// StampsUnusable were missing or gave an impossible duration. The work is put at its submission and takes no time.
	StampsUnusable = Stamps(clocks.Unusable)
)

func (s Stamps) String() string { return [...]string{"sound", "shifted", "unusable"}[s] }

// Work has what is particular to device work.
type Work struct {
	// Kind is that of the work, also where the record is its loss.
	Kind   Kind
	Stamps Stamps
	// Queue is never nil.
	Queue *Queue
	// Submit is when the host handed the work over.
	Submit int64

	// Kernel and the shape of its launch are set for kernels. Grid and Group are in work-items, and Grid is zeros if
	// only the device knew it.
	Kernel *KernelInfo
	Grid   [3]uint64
	Group  [3]uint32
	// SharedBytes is the LDS or SLM of a group, and PrivateBytes the scratch of a work-item.
	SharedBytes, PrivateBytes uint32

	// Bytes and Destination are set for all other work, and the rest for copies. The address of an image is 0.
	Bytes, Destination, Source uint64
	Direction                  Direction
	// Pageable marks a copy between a device and host memory that the runtime did not allocate or pin.
	Pageable bool
}

// MemoryKind says where an allocation lives.
type MemoryKind uint8

// The kinds of memory.
const (
	UnknownMemory MemoryKind = iota
	HostMemory
	DeviceMemory
	SharedMemory
)

func (k MemoryKind) String() string { return [...]string{"unknown", "host", "device", "shared"}[k] }

// Memory is an allocation.
type Memory struct {
	Address, Bytes uint64
	Kind           MemoryKind
	// Device is nil for host memory.
	Device *Device
	// Replaces is, for an [Allocate], what was still live at its address, and so must have been freed unseen; or nil.
	Replaces *Memory
}
