package tracerapi

// #include "bridge.h"
import "C"

import (
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
)

// A Tracer is a set of prologs and epilogs that are switched on and off together. Both run in the order in which
// tracers were enabled, and calls into a runtime from inside them go through untraced. A panic in one is logged, and
// switches its tracer off for good.
type Tracer struct {
	// Data is for the tracer's owner. Callbacks reach it through [Call.Tracer]; set it before enabling.
	Data any

	handle C.gputrace_tracer
	err    error
	// off keeps its callbacks from running even in a crossing that has begun.
	off atomic.Bool

	mu sync.Mutex
	// pins holds the tracer and every callback that it has had, as the turns of calls in flight point to them. It is
	// nil once closing is over.
	pins *runtime.Pinner
}

type callback func(*Call, unsafe.Pointer)

// unreleased holds every tracer whose closing is not over, as C's pointers do not.
var unreleased sync.Map

// NewTracer returns a disabled tracer with no callbacks. If it could not be made, every method returns why.
func NewTracer() *Tracer {
	t := &Tracer{pins: new(runtime.Pinner)}
	t.pins.Pin(t)
	unreleased.Store(t, nil)
	var handle C.gputrace_tracer
	t.err = call(func() C.gputrace_status { return C.go_tracer_create(C.uintptr_t(uintptr(unsafe.Pointer(t))), &handle) })
	if t.handle = handle; t.err != nil {
		goReleaseTracer(unsafe.Pointer(t))
	}
	return t
}

//export goReleaseTracer
func goReleaseTracer(user unsafe.Pointer) {
	t := (*Tracer)(user)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.pins.Unpin()
	t.pins = nil
	unreleased.Delete(t)
}

// Hooks are the callbacks for a function or operation whose params struct is P. Either may be nil. The params are
// valid until the callback returns, and a prolog's edits to those of a function reach later prologs and the driver.
type Hooks[P any] struct {
	Prolog, Epilog func(c *Call, p *P)
}

// On sets a disabled tracer's callbacks for one function or operation, in place of any that it had.
func On[P any](t *Tracer, op Op[P], hooks Hooks[P]) error {
	// Functions that differ only in the type of a pointer are called alike, and this saves a call on every use.
	erased := *(*[2]callback)(unsafe.Pointer(&hooks))
	return t.set([]ID{op.ID()}, erased)
}

// CallHooks are callbacks for any functions or operations. Either may be nil. They find the arguments with [Call.Args].
type CallHooks struct {
	Prolog, Epilog func(c *Call)
}

// OnEach sets a disabled tracer's callbacks for several ids, such as those of [Functions], in place of any that it had.
func OnEach(t *Tracer, ids []ID, hooks CallHooks) error {
	var erased [2]callback
	for i, hook := range []func(*Call){hooks.Prolog, hooks.Epilog} {
		if hook != nil {
			erased[i] = func(c *Call, _ unsafe.Pointer) { hook(c) }
		}
	}
	return t.set(ids, erased)
}

func (t *Tracer) set(ids []ID, pair [2]callback) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	var tokens [2]C.uintptr_t
	for i, closure := range *(*[2]unsafe.Pointer)(unsafe.Pointer(&pair)) {
		if closure != nil && t.pins != nil {
			t.pins.Pin(closure)
			tokens[i] = C.uintptr_t(uintptr(closure))
		}
	}
	return t.call(func() C.gputrace_status {
		return C.go_tracer_set(t.handle, idsForC(ids), C.size_t(len(ids)), tokens[0], tokens[1])
	})
}

func (t *Tracer) call(f func() C.gputrace_status) error {
	if t.err != nil {
		return t.err
	}
	return call(f)
}

// Enable starts the tracer's callbacks, last in the order of tracers. Enabling it again changes nothing.
func (t *Tracer) Enable() error {
	if t.off.Load() {
		return ErrClosed
	}
	return t.call(func() C.gputrace_status { return C.go_tracer_enable(t.handle) })
}

// Disable stops the callbacks for later calls, and returns at once. Calls in flight still get their epilogs.
func (t *Tracer) Disable() error {
	return t.call(func() C.gputrace_status { return C.go_tracer_disable(t.handle) })
}

// Enabled reports whether the tracer is open and enabled.
func (t *Tracer) Enabled() bool {
	var enabled C.bool
	return t.call(func() C.gputrace_status { return C.go_tracer_is_enabled(t.handle, &enabled) }) == nil && bool(enabled)
}

// Close ends the tracer. Calls in flight lose their epilogs. It waits for callbacks that other threads are in, never
// for the driver, and none runs after it returns. On the goroutine of a callback or a delivery it returns at once, and completes
// later; a callback must not wait for another goroutine to close its tracer.
func (t *Tracer) Close() error {
	if t.err != nil {
		return t.err
	}
	t.off.Store(true)
	return check(C.go_tracer_close(t.handle))
}

func (t *Tracer) switchOff(panicked any) {
	if !t.off.Swap(true) {
		logPanic("a tracer's callback", panicked)
		_ = t.Disable() // It fails only if the tracer is closed.
	}
}
