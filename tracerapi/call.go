package tracerapi

// #include "bridge.h"
import "C"

import (
	"iter"
	"unsafe"
)

// Call is the call that a callback is about. It is valid until the callback returns, and only on its goroutine.
type Call struct {
	// Op is what the callback was set for. NativeOp is the runtime's function; it differs from Op for an operation.
	Op, NativeOp    ID
	_, nativeParams unsafe.Pointer
	// Correlation is unique in the process, and shared with the device records of this call.
	Correlation uint64
	// Result is 0 in a prolog, unless an earlier one set it. An epilog may replace it.
	Result uint64
	// Skip, set with Result by a prolog, keeps the call from the driver. All callbacks still run.
	Skip bool
	// Data is this tracer's own for this call. It is 0 at first, and carried from the prolog to the epilog.
	Data uint64
	turn uintptr // The address of the turn whose callback may be running, or 0.
}

// Tracer returns the tracer whose callback this is.
func (c *Call) Tracer() *Tracer { return c.runningTurn().tracer }

func (c *Call) runningTurn() *turn { return *(**turn)(unsafe.Pointer(&c.turn)) }

// Args returns the arguments of the runtime's function. Walk them inside the callback.
func (c *Call) Args() iter.Seq[Arg] { return args(c.NativeOp, c.nativeParams) }

// ResultText returns Result as text: a status by its name.
func (c *Call) ResultText() string { return resultText(c.NativeOp, c.Result) }

// Arg is one argument of a call. Its strings stay valid.
type Arg struct {
	// Name and Type are as in the vendor's header.
	Name, Type string
	// Text has enums and flags by name, numbers in decimal, and handles and pointers in hexadecimal.
	Text string
	// Address and Size give its place in the params, and are valid as long as those. A prolog may write there.
	Address unsafe.Pointer
	Size    int
}

func args(op ID, params unsafe.Pointer) iter.Seq[Arg] {
	return func(yield func(Arg) bool) {
		var a C.gputrace_argument
		for i := C.size_t(0); C.go_argument(C.uint32_t(op), params, i, &a) == C.GPUTRACE_OK; i++ { //nolint:gocritic // It sees what cgo writes.
			if !yield(Arg{lasting(a.name), lasting(a._type), C.GoString(&a.text[0]), a.address, int(a.size)}) {
				return
			}
		}
	}
}

func resultText(op ID, result uint64) string {
	var text [128]C.char
	C.go_result_text(C.uint32_t(op), C.uint64_t(result), &text[0], C.size_t(len(text)))
	return C.GoString(&text[0])
}

// turn is the start of a gputrace_turn. Its tracer keeps itself and the callbacks pinned.
type turn struct {
	callbacks [2]callback // The prolog and the epilog.
	tracer    *Tracer
	params    unsafe.Pointer
	slot      uint64
	op        ID
	_         [C.sizeof_gputrace_turn - 44]byte
}

const turnSize = unsafe.Sizeof(turn{})

// goRunTurns runs the prologs or epilogs of consecutive Go tracers, in one crossing from C. A Call lies over the
// gputrace_call, with Data and turn in its scratch, so that nothing is copied or allocated.
//
//export goRunTurns
func goRunTurns(call *C.gputrace_call, first *C.gputrace_turn, count C.size_t, epilog C.bool) {
	c, end := (*Call)(unsafe.Pointer(call)), uintptr(unsafe.Pointer(first))+uintptr(count)*turnSize
	defer func() {
		if c.turn != 0 {
			c.Tracer().switchOff(recover())
			next := unsafe.Add(unsafe.Pointer(c.runningTurn()), turnSize)
			goRunTurns((*C.gputrace_call)(unsafe.Pointer(c)), (*C.gputrace_turn)(next), C.size_t((end-uintptr(next))/turnSize), epilog)
		}
	}()
	for at := uintptr(unsafe.Pointer(first)); at < end; at += turnSize {
		c.turn = at
		u := c.runningTurn()
		run := u.callbacks[0]
		if epilog {
			run = u.callbacks[1]
		}
		if run != nil && !u.tracer.off.Load() {
			c.Op, c.Data = u.op, u.slot
			run(c, u.params)
			u.slot = c.Data
		}
	}
	c.turn = 0
}
