package trace

import (
	"encoding/binary"
	"fmt"
	"sync"
	"unique"

	"github.com/gputrace/gputrace/common/symbols"
	"github.com/gputrace/gputrace/common/trace/internal/clocks"
)

// The events, as common/agent/events.h numbers them.
const (
	eventText = iota + 1
	eventNote
	eventDevice
	eventQueue
	eventKernel
	eventClock
	eventClockSample
	eventPause
	eventBinary
	eventStack
)

const (
	eventSubmit = iota + 16
	eventDone
	eventUntimed
	eventAllocate
	eventFree
	eventRangeBegin
	eventRangeEnd
	eventMark
)

// Device is a GPU, or a part of one, as one process saw it.
type Device struct {
	// ID is unique in the process, and counts from 1.
	ID int
	// Label is the runtime and the device's number in it, such as "hsa:0", or "levelzero:0.1" for a part.
	Label                 string
	Runtime, Vendor, Name string
	// Ordinal counts a runtime's GPUs, or a parent's parts, from 0.
	Ordinal int
	Parent  *Device
	// Handle is the runtime's own.
	Handle      uint64
	MemoryBytes uint64
	// PCI is an address such as "0000:3a:00.0", or "".
	PCI  string
	UUID [16]byte
}

// Queue is anything that runs work: a hardware queue, an immediate command list, or a device's copy engines.
type Queue struct {
	// ID is unique in the process, and counts from 1.
	ID int
	// Device is never nil.
	Device *Device
	// Handle is the runtime's own, or 0 for copy engines.
	Handle uint64
}

// KernelInfo is what all launches of a kernel share. Values that the runtime does not give are 0.
type KernelInfo struct {
	// ID is unique in the process, and counts from 1.
	ID int
	// Symbol is the name in the code object.
	Symbol                                       string
	VectorRegisters, ScalarRegisters, SpillBytes uint32

	once sync.Once
	name string
}

// Name returns the demangled name, whole.
func (k *KernelInfo) Name() string {
	k.once.Do(func() { k.name = Demangle(k.Symbol) })
	return k.name
}

// Demangle returns a C++ or Rust symbol as its source spells it, and any other as it is.
func Demangle(symbol string) string { return symbols.Demangle(symbol) }

// These stand in for definitions that were lost.
var (
	unknownDevice = &Device{Label: "unknown", Name: "unknown"}
	unknownQueue  = &Queue{Device: unknownDevice}
	unknownKernel = &KernelInfo{Symbol: "(unknown)"}
)

// definitions holds what a process's records refer to by id.
type definitions struct {
	texts   map[uint64][]byte
	devices table[Device]
	queues  table[Queue]
	kernels table[KernelInfo]
	clocks  table[deviceClock]

	stacks       stacks
	pauseChanges []pauseChange
}

type deviceClock struct {
	hertz, validBits uint64
	samples          [][3]uint64 // The device's ticks, and the agent's before and after.
	*clocks.Device
}

// words are those of an event. Words beyond its end read as 0, so that later versions may add some.
type words []uint64

func (w words) at(i int) uint64 {
	if i < len(w) {
		return w[i]
	}
	return 0
}

// text appends the bytes whose count is word i and which follow that.
func (w words) text(b []byte, i int) []byte {
	start := len(b)
	for _, word := range w[min(i+1, len(w)):] {
		b = binary.LittleEndian.AppendUint64(b, word)
	}
	return b[:start+int(min(w.at(i), uint64(len(b)-start)))]
}

func (d *definitions) text(id uint64) string { return unique.Make(string(d.texts[id])).Value() }

func (d *definitions) add(p *Process, op uint16, w words) {
	if d.texts == nil {
		d.texts = map[uint64][]byte{}
	}
	switch id := w.at(0); op {
	case eventText:
		d.texts[id] = w.text(d.texts[id], 1)
	case eventNote:
		p.Notes = append(p.Notes, d.text(id))
	case eventDevice:
		device := d.device(w)
		d.devices.put(id, device)
		p.Devices = append(p.Devices, device)
	case eventQueue:
		d.queues.put(id, &Queue{ID: d.queues.count + 1, Device: d.devices.at(w.at(1), unknownDevice), Handle: w.at(2)})
	case eventKernel:
		d.kernels.put(id, &KernelInfo{
			ID: d.kernels.count + 1, Symbol: d.text(w.at(1)),
			VectorRegisters: uint32(w.at(2)), ScalarRegisters: uint32(w.at(3)), SpillBytes: uint32(w.at(4)),
		})
		delete(d.texts, w.at(1))
	case eventPause:
		d.pauseChanges = append(d.pauseChanges, pauseChange{w.at(0), PauseReasons(w.at(1))})
	case eventBinary:
		d.stacks.addBinary(d.text(w.at(1)), w)
	case eventStack:
		d.stacks.add(w)
	case eventClock:
		d.clocks.put(id, &deviceClock{hertz: w.at(1), validBits: w.at(2)})
	case eventClockSample:
		if c := d.clocks.at(id, nil); c != nil {
			c.samples = append(c.samples, [3]uint64{w.at(1), w.at(2), w.at(3)})
		}
	}
}

func (d *definitions) device(w words) *Device {
	device := &Device{
		ID: int(w.at(0)), Parent: d.devices.at(w.at(1), nil), Ordinal: int(w.at(2)), Runtime: d.text(w.at(3)),
		Vendor: d.text(w.at(4)), Name: d.text(w.at(5)), Handle: w.at(6), MemoryBytes: w.at(7),
	}
	device.Label = fmt.Sprintf("%s:%d", device.Runtime, device.Ordinal)
	if device.Parent != nil {
		device.Label = fmt.Sprintf("%s.%d", device.Parent.Label, device.Ordinal)
	}
	if w.at(8)|w.at(9)|w.at(10)|w.at(11) != 0 {
		device.PCI = fmt.Sprintf("%04x:%02x:%02x.%x", w.at(8), w.at(9), w.at(10), w.at(11))
	}
	binary.LittleEndian.PutUint64(device.UUID[:], w.at(12))
	binary.LittleEndian.PutUint64(device.UUID[8:], w.at(13))
	return device
}

func (d *definitions) setTimeline(host *clocks.Host) {
	for c := range d.clocks.all {
		readings := make([]clocks.Reading, len(c.samples))
		for i, s := range c.samples {
			readings[i] = clocks.Reading{Ticks: s[0], Before: host.NS(s[1]), After: host.NS(s[2])}
		}
		c.Device, c.samples = clocks.NewDevice(c.hertz, c.validBits, readings), nil
	}
}
