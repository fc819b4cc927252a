// The tracers of the process. A call sees them through plans.
#pragma once

#include "tracerapi/agent/backend.h"

struct gt_callbacks {
  gputrace_callback prolog, epilog;
};

struct gt_tracer {
  // The first generation of plans without the last tracer that was closed here.
  _Atomic uint64_t closed_since;

  // Under gt_lock.
  gputrace_tracer handle;  // 0 unless it is open.
  uint64_t order;          // Rises with each enabling of any tracer. It is 0 while this one is disabled.
  void *user;
  gputrace_batch batch;
  struct gt_callbacks *callbacks;  // By op.
  bool taken;                      // It is open, or its closing is not over.
  void (*release)(void *user);
};

GT_SHARED struct gt_tracer gt_tracers[GPUTRACE_MAX_TRACERS];

// These are the members of gputrace_api of like names.
gputrace_status gt_tracer_create(void *user, void (*release)(void *), gputrace_tracer *handle);
gputrace_status gt_tracer_set(gputrace_tracer handle, const uint32_t *ops, size_t count, gputrace_callback prolog,
                              gputrace_callback epilog);
gputrace_status gt_tracer_set_batch(gputrace_tracer handle, gputrace_batch batch);
gputrace_status gt_tracer_enable(gputrace_tracer handle);
gputrace_status gt_tracer_disable(gputrace_tracer handle);
gputrace_status gt_tracer_is_enabled(gputrace_tracer handle, bool *enabled);
gputrace_status gt_tracer_close(gputrace_tracer handle);

// In a forked child, with gt_lock held, closes the tracers whose language runtime did not come along.
void gt_tracers_forked(void);

// Returns a tracer's bit in a set of them.
static inline uint64_t gt_tracer_bit(const struct gt_tracer *tracer) { return 1ull << (tracer - gt_tracers); }

static inline bool gt_is_operation(unsigned op) { return op >= GPUTRACE_KERNEL_LAUNCH && op <= GPUTRACE_QUEUE_DESTROY; }
