// What a backend uses to put its wrappers into a runtime's tables.
//
//   program -> table slot -> wrapper -> recorder and tracers -> the backend's hook, if any -> runtime
#pragma once

#include "common/agent/base.h"
#include "common/agent/format.h"
#include "common/agent/function.h"
#include "tracerapi/gputrace.h"

#define GT_VERSION(major, minor) ((uint32_t)(major) << 16 | (minor))

// An entry of a dispatch table: its function, and the GT_VERSION that added it or 0.
struct gt_slot {
  uint16_t op;
  uint32_t since;
};

union gt_operation_params {
  gputrace_launch_params launch;
  gputrace_copy_params copy;
  gputrace_fill_params fill;
  gputrace_memory_params memory;
  gputrace_synchronize_params synchronize;
  gputrace_module_params module;
  gputrace_queue_params queue;
};

// Says that a function is a vendor-neutral operation.
struct gt_operation {
  uint16_t function, operation;
  // Fills in params, which start zeroed, from the function's params struct: before the prologs, and again with
  // succeeded set if the call returned success. It runs only if somebody wants the operation, and must bear any
  // arguments. It returns false if this call is not such an operation after all.
  // If it is NULL, the backend reports the operation itself, with gt_announce, during calls of this function.
  bool (*describe)(const void *native, union gt_operation_params *params, bool succeeded);
};

// Call this each time a runtime hands over a table, before any other function here. The first call starts the agent,
// loads the tools and opens the trace. The operations must stay valid.
void gt_attach(const struct gt_api *api, const struct gt_operation *operations, size_t count);

// Puts a function of the backend's below an op's wrapper, from the next gt_swap on. It has the op's signature, and gets
// every call, traced or not.
void gt_hook(unsigned op, gt_code hook);
#define GT_HOOK_FOR(name, hook) GPUTRACE_##name, (gt_code)(1 ? (hook) : (__typeof__(name) *)0)
#define GT_HOOK(name, hook) gt_hook(GT_HOOK_FOR(name, hook))

// The same for a hook that has nothing to do until device work is first timed. It gets no calls before that.
void gt_hook_for_timing(unsigned op, gt_code hook);
#define GT_TIMING_HOOK(name, hook) gt_hook_for_timing(GT_HOOK_FOR(name, hook))

// The core calls this before it raises gt_device_timed.
void gt_timing_begins(void);

// Puts an op's wrapper into a slot and keeps what was there as the runtime's function. It leaves alone a slot that is
// NULL or has the wrapper already.
void gt_swap(unsigned op, gt_code *slot);

// By op: the runtime's function, or NULL. Calls through it are not traced.
GT_SHARED _Atomic gt_code gt_real[GT_OPS];
#define GT_REAL(name) ((__typeof__(name) *)GT_RELAXED(gt_real[GPUTRACE_##name]))

// By op: a bit for each enabled tracer that has callbacks for it.
GT_SHARED _Atomic uint64_t gt_subscribers[GT_OPS];

// Runs the prologs of an operation that is not a call of its own, then run(data), then the epilogs. Prologs cannot
// skip it. It is cheap to test gt_subscribers[operation] first.
void gt_announce(unsigned operation, union gt_operation_params *params, uint64_t correlation, void (*run)(void *),
                 void *data);

// Returns the correlation id of the traced call that the thread is in, or 0.
uint64_t gt_correlation(void);

// Lets the thread's calls through untraced, or stops doing so, and returns the setting before. Use it round a call of
// the backend's own for which the runtime calls its tables again.
bool gt_mute(bool muted);
