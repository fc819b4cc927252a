package golang_test

import (
	"errors"
	"maps"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/hsa"
	"github.com/gputrace/gputrace/levelzero"
	"github.com/gputrace/gputrace/testing/conformance/golang/adapter"
	"github.com/gputrace/gputrace/tracerapi"
)

const mib = 1 << 20

var (
	vendor         string
	pollOp, waitOp tracerapi.ID
	shut           adapter.Gate
)

var suite = map[string]func(*testing.T){
	"order_and_data":      orderAndData,
	"typed_params":        typedParams,
	"skip_and_replace":    skipAndReplace,
	"calls_in_flight":     callsInFlight,
	"close_in_a_callback": closeInACallback,
	"generic_arguments":   genericArguments,
	"annotations":         annotations,
	"operations":          operations,
	"buffers":             buffers,
	"what_the_agent_has":  whatTheAgentHas,
	"external_ids":        externalIDs,
	"named_errors":        namedErrors,
	"no_allocation":       noAllocation,
	"races":               races,
}

func runSuite(t *testing.T, library string) {
	t.Helper()
	var err1, err2 error
	pollOp, err1 = tracerapi.Lookup(os.Getenv("POLL"))
	waitOp, err2 = tracerapi.Lookup(os.Getenv("WAIT"))
	require.NoError(t, errors.Join(err1, err2))

	var early atomic.Int64
	var steps []string
	tracerapi.Register(tracerapi.Tool{
		Initialize: func() error {
			tracer(t, pollOp, counting(&early), nil)
			return nil
		},
		Finalize: func() { steps = append(steps, "finalized") },
	})
	require.Equal(t, tracerapi.NotConfigured, tracerapi.CurrentState())
	require.NoError(t, tracerapi.Configure())
	require.Equal(t, tracerapi.Initialized, tracerapi.CurrentState())
	vendor = adapter.Start(library)
	shut = adapter.NewGate()
	shut.Poll()
	require.EqualValues(t, 1, early.Load())

	for _, name := range slices.Sorted(maps.Keys(suite)) {
		t.Run(name, suite[name])
	}
	require.NoError(t, errors.Join(tracerapi.Finalize(), tracerapi.Finalize()))
	require.Equal(t, []string{"finalized"}, steps)
}

func counting(n *atomic.Int64) func(*tracerapi.Call) { return func(*tracerapi.Call) { n.Add(1) } }

func newTracer(t *testing.T) *tracerapi.Tracer {
	t.Helper()
	tr := tracerapi.NewTracer()
	t.Cleanup(func() { _ = tr.Close() })
	return tr
}

// tracer returns an enabled tracer.
func tracer(t *testing.T, id tracerapi.ID, prolog, epilog func(*tracerapi.Call)) *tracerapi.Tracer {
	t.Helper()
	tr := newTracer(t)
	require.NoError(t, tracerapi.OnEach(tr, []tracerapi.ID{id}, tracerapi.CallHooks{Prolog: prolog, Epilog: epilog}))
	require.NoError(t, tr.Enable())
	return tr
}

func orderAndData(t *testing.T) {
	var order []any
	var all []*tracerapi.Tracer
	for i := range uint64(3) {
		all = append(all, tracer(t, pollOp, func(c *tracerapi.Call) {
			order, c.Data = append(order, c.Tracer().Data, c.Data), i+10
			shut.Poll() // It goes through untraced.
		}, func(c *tracerapi.Call) { order = append(order, c.Data) }))
		all[i].Data = string(rune('a' + i))
	}
	require.NoError(t, errors.Join(all[0].Disable(), all[0].Enable()))
	shut.Poll()
	require.Equal(t, []any{"b", uint64(0), "c", uint64(0), "a", uint64(0), uint64(11), uint64(12), uint64(10)}, order)
}

func typedParams(t *testing.T) {
	tr := newTracer(t)
	var address uintptr
	require.NoError(t, errors.Join(
		tracerapi.On(tr, hsa.AmdMemoryPoolAllocate, tracerapi.Hooks[hsa.AmdMemoryPoolAllocateParams]{
			Prolog: func(_ *tracerapi.Call, p *hsa.AmdMemoryPoolAllocateParams) { p.Size *= 2 },
			Epilog: func(_ *tracerapi.Call, p *hsa.AmdMemoryPoolAllocateParams) { address = *p.Ptr },
		}),
		tracerapi.On(tr, levelzero.MemAllocDevice, tracerapi.Hooks[levelzero.MemAllocDeviceParams]{
			Prolog: func(_ *tracerapi.Call, p *levelzero.MemAllocDeviceParams) {
				if p.DeviceDesc.Stype == levelzero.ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC {
					p.Size *= 2
				}
			},
			Epilog: func(_ *tracerapi.Call, p *levelzero.MemAllocDeviceParams) { address = *p.Pptr },
		}),
		tr.Enable()))
	_, size := adapter.Allocate(4 * mib)
	require.EqualValues(t, 8*mib, size)
	require.NotZero(t, address)
}

func skipAndReplace(t *testing.T) {
	tr := tracer(t, tracerapi.MemoryAllocate.ID(), func(c *tracerapi.Call) { c.Skip, c.Result = true, 41 },
		func(c *tracerapi.Call) { c.Result++ })
	status, size := adapter.Allocate(mib)
	require.Equal(t, []uint64{42, 0}, []uint64{status, size})

	require.NoError(t, tr.Disable())
	require.False(t, tr.Enabled())
	status, _ = adapter.Allocate(mib)
	require.Zero(t, status)
}

func callsInFlight(t *testing.T) {
	for want, change := range map[int64]func(*tracerapi.Tracer) error{1: (*tracerapi.Tracer).Disable, 0: (*tracerapi.Tracer).Close} {
		var epilogs atomic.Int64
		entered, gate := make(chan bool), adapter.NewGate()
		tr := tracer(t, waitOp, func(*tracerapi.Call) { entered <- true }, counting(&epilogs))
		var waiter sync.WaitGroup
		waiter.Go(gate.Wait)
		<-entered
		require.NoError(t, change(tr))
		gate.Open()
		waiter.Wait()
		require.Equal(t, want, epilogs.Load())
	}
}

func closeInACallback(t *testing.T) {
	var later atomic.Int64
	var other *tracerapi.Tracer
	tracer(t, pollOp, func(c *tracerapi.Call) { assert.NoError(t, errors.Join(c.Tracer().Close(), other.Close())) }, counting(&later))
	other = tracer(t, pollOp, counting(&later), counting(&later))
	shut.Poll()
	shut.Poll()
	require.Zero(t, later.Load())
}

func genericArguments(t *testing.T) {
	ids, err := tracerapi.Functions(vendor)
	require.NoError(t, err)
	var size tracerapi.Arg
	var name, result string
	tr := newTracer(t)
	require.NoError(t, errors.Join(tracerapi.OnEach(tr, ids, tracerapi.CallHooks{Epilog: func(c *tracerapi.Call) {
		for arg := range c.Args() {
			if arg.Name == "size" && name == "" {
				size, name, result = arg, c.Op.String(), c.ResultText()
				assert.EqualValues(t, mib, *(*uint64)(arg.Address))
				assert.Equal(t, vendor, c.Op.Runtime())
			}
		}
	}}), tr.Enable()))
	adapter.Allocate(mib)
	require.Equal(t, []string{"size_t", "1048576"}, []string{size.Type, size.Text})
	require.Contains(t, []string{hsa.AmdMemoryPoolAllocate.ID().String(), "zeMemAllocDevice"}, name)
	require.Contains(t, result, "_SUCCESS")
}

func operations(t *testing.T) {
	var seen []string
	tr := newTracer(t)
	require.NoError(t, errors.Join(
		tracerapi.On(tr, tracerapi.KernelLaunch, tracerapi.Hooks[tracerapi.KernelLaunchParams]{
			Prolog: func(_ *tracerapi.Call, p *tracerapi.KernelLaunchParams) { seen = append(seen, p.Name()) },
		}),
		tracerapi.On(tr, tracerapi.MemoryCopy, tracerapi.Hooks[tracerapi.MemoryCopyParams]{
			Prolog: func(c *tracerapi.Call, p *tracerapi.MemoryCopyParams) {
				seen = append(seen, p.Direction.String())
				if native := hsa.AmdMemoryAsyncCopy.Native(c); native != nil {
					assert.Equal(t, p.Bytes, native.Size)
				} else {
					assert.Equal(t, p.Bytes, levelzero.CommandListAppendMemoryCopy.Native(c).Size)
				}
			},
		}),
		tr.Enable()))
	adapter.Work()
	require.Equal(t, []string{"h2d", "worker", "d2h"}, seen)

	devices, err := tracerapi.Devices()
	require.NoError(t, err)
	require.Len(t, devices, 1)
	require.Equal(t, vendor, devices[0].Runtime)
	require.Contains(t, devices[0].Name, "Simulated")
}

// annotations are checked in the trace.
func annotations(t *testing.T) {
	stop, err := tracerapi.StartRange("loose")
	end := tracerapi.Range("step")
	adapter.Work()
	end()
	require.NoError(t, errors.Join(err, stop(), tracerapi.Pause(), tracerapi.Mark("unseen"), tracerapi.Resume(), tracerapi.Mark("seen")))
}

func buffers(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	thread, err := tracerapi.NewDeliveryThread()
	require.NoError(t, err)
	kinds, start := map[string]int{}, tracerapi.Now()
	buffer, err := tracerapi.NewBuffer(tracerapi.BufferOptions{
		Functions: []tracerapi.ID{pollOp}, Device: true, Size: 4096, Block: true, Thread: thread,
		Deliver: func(b tracerapi.Batch) {
			for r := range b.All() {
				kinds[r.Kind.String()]++
				timed := r.Start > start-int64(time.Millisecond)
				assert.True(t, r.External == 9 && b.Dropped == 0 && (timed || r.Kind == tracerapi.FillRecord && r.End == 0), "%+v", *r)
				if launch := tracerapi.KernelLaunch.Of(r); launch != nil {
					kinds[launch.Name()]++
				}
			}
		},
	})
	require.NoError(t, errors.Join(err, tracerapi.PushExternal(9)))
	for range 1000 {
		shut.Poll()
	}
	adapter.Work()
	require.NoError(t, buffer.Close())
	require.Subset(t, kinds, map[string]int{"call": 1000, "kernel": 1, "worker": 1, "copy": 2})
	id, err := tracerapi.PopExternal()
	require.NoError(t, err)
	require.EqualValues(t, 9, id)
	require.ErrorIs(t, buffer.Flush(), tracerapi.ErrClosed)
}

func whatTheAgentHas(t *testing.T) {
	version, err := tracerapi.Version()
	require.NoError(t, err)
	require.Equal(t, os.Getenv("VERSION"), version)

	ids, err := tracerapi.Operations()
	require.NoError(t, err)
	require.Equal(t, []tracerapi.ID{
		tracerapi.KernelLaunch.ID(), tracerapi.MemoryCopy.ID(), tracerapi.MemoryFill.ID(), tracerapi.MemoryAllocate.ID(),
		tracerapi.MemoryFree.ID(), tracerapi.Synchronize.ID(), tracerapi.ModuleLoad.ID(), tracerapi.QueueCreate.ID(),
		tracerapi.QueueDestroy.ID(),
	}, ids)
}

func externalIDs(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	require.NoError(t, errors.Join(tracerapi.PushExternal(1), tracerapi.PushExternal(2)))
	elsewhere := make(chan uint64)
	go func() { elsewhere <- tracerapi.External() }()
	require.Zero(t, <-elsewhere)
	for _, innermost := range []uint64{2, 1} {
		require.Equal(t, innermost, tracerapi.External())
		_, err := tracerapi.PopExternal()
		require.NoError(t, err)
	}
	require.Zero(t, tracerapi.External())
}

func namedErrors(t *testing.T) {
	tr := tracer(t, pollOp, nil, nil)
	require.ErrorIs(t, tracerapi.OnEach(tr, []tracerapi.ID{pollOp}, tracerapi.CallHooks{}), tracerapi.ErrEnabled)
	require.ErrorIs(t, tracerapi.OnEach(tr, []tracerapi.ID{4095}, tracerapi.CallHooks{}), tracerapi.ErrUnknownOp)
	require.NoError(t, tr.Close())
	require.ErrorIs(t, tr.Close(), tracerapi.ErrClosed)
	require.ErrorIs(t, tr.Enable(), tracerapi.ErrClosed)
	require.ErrorIs(t, tracerapi.Configure(), tracerapi.ErrTooLate)
	_, err := tracerapi.PopExternal()
	require.ErrorIs(t, err, tracerapi.ErrEmpty)
	_, err = tracerapi.NewBuffer(tracerapi.BufferOptions{Deliver: func(tracerapi.Batch) {}, Size: -1})
	require.ErrorIs(t, err, tracerapi.ErrInvalidArgument)

	for range tracerapi.MaxTracers {
		err = newTracer(t).Enable()
	}
	require.ErrorIs(t, err, tracerapi.ErrLimit) // The tool has one.
}

func noAllocation(t *testing.T) {
	var carried uint64
	tracer(t, pollOp, func(c *tracerapi.Call) { c.Data = c.Correlation }, func(c *tracerapi.Call) { carried = c.Data })
	require.Zero(t, testing.AllocsPerRun(1000, shut.Poll))
	require.NotZero(t, carried)
}

func races(t *testing.T) {
	var stop atomic.Bool
	var callers, changers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			for ; !stop.Load(); time.Sleep(20 * time.Microsecond) {
				shut.Poll()
			}
		})
	}
	for range 3 {
		changers.Go(func() {
			for range 30 {
				var calls atomic.Int64
				closed := false // The race detector sees any callback that outlives Close.
				hook := func(*tracerapi.Call) { assert.False(t, closed); calls.Add(1) }
				tr := tracerapi.NewTracer()
				err := tracerapi.OnEach(tr, []tracerapi.ID{pollOp}, tracerapi.CallHooks{Prolog: hook, Epilog: hook})
				assert.NoError(t, errors.Join(err, tr.Enable())) //nolint:testifylint // This is not the test's goroutine.
				for calls.Load() == 0 {
					time.Sleep(10 * time.Microsecond)
				}
				assert.NoError(t, errors.Join(tr.Disable(), tr.Enable(), tr.Close()))
				closed = true
			}
		})
	}
	changers.Wait()
	stop.Store(true)
	callers.Wait()
}
