#include "tracerapi/agent/tracers.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/agent/recorder.h"
#include "common/agent/thread.h"
#include "tracerapi/agent/buffers.h"
#include "tracerapi/agent/plans.h"
#include "tracerapi/agent/routes.h"

struct gt_tracer gt_tracers[GPUTRACE_MAX_TRACERS];

static uint64_t serial;  // Numbers both handles and enablings.

// Returns the open tracer with gt_lock held, or NULL without.
static struct gt_tracer *lock_tracer(gputrace_tracer handle) {
  struct gt_tracer *tracer = &gt_tracers[handle % GPUTRACE_MAX_TRACERS];
  gt_lock();
  if (handle && tracer->handle == handle) return tracer;
  gt_unlock();
  return NULL;
}

static gputrace_status unlock_with(gputrace_status status) {
  gt_unlock();
  return status;
}

gputrace_status gt_tracer_create(void *user, void (*release)(void *), gputrace_tracer *handle) {
  if (!handle) return GPUTRACE_INVALID_ARGUMENT;
  gt_lock();
  struct gt_tracer *tracer = gt_tracers;
  while (tracer->taken) {
    if (++tracer == gt_tracers + GPUTRACE_MAX_TRACERS) return unlock_with(GPUTRACE_LIMIT);
  }
  if (!tracer->callbacks) tracer->callbacks = gt_map(GT_OPS * sizeof *tracer->callbacks);
  if (!tracer->callbacks || !gt_plans_reserve((size_t)(tracer - gt_tracers) + 1)) {
    return unlock_with(GPUTRACE_NO_RESOURCES);
  }
  for (unsigned op = 0; op < GT_OPS; op++) {
    struct gt_callbacks *left = &tracer->callbacks[op];
    if (left->prolog || left->epilog) left->prolog = left->epilog = NULL;
  }
  tracer->taken = true;
  tracer->user = user;
  tracer->release = release;
  tracer->batch = NULL;
  *handle = tracer->handle = ++serial * GPUTRACE_MAX_TRACERS + (uint64_t)(tracer - gt_tracers);
  return unlock_with(GPUTRACE_OK);
}

gputrace_status gt_tracer_set(gputrace_tracer handle, const uint32_t *ops, size_t count, gputrace_callback prolog,
                              gputrace_callback epilog) {
  if (count && !ops) return GPUTRACE_INVALID_ARGUMENT;
  for (size_t i = 0; i < count; i++) {
    if (!gt_is_operation(ops[i]) && !gt_function_by_op(ops[i])) return GPUTRACE_UNKNOWN_OP;
  }
  struct gt_tracer *tracer = lock_tracer(handle);
  if (!tracer) return GPUTRACE_CLOSED;
  if (tracer->order) return unlock_with(GPUTRACE_ENABLED);
  for (size_t i = 0; i < count; i++) tracer->callbacks[ops[i]] = (struct gt_callbacks){prolog, epilog};
  return unlock_with(GPUTRACE_OK);
}

gputrace_status gt_tracer_set_batch(gputrace_tracer handle, gputrace_batch batch) {
  struct gt_tracer *tracer = lock_tracer(handle);
  if (!tracer) return GPUTRACE_CLOSED;
  if (tracer->order) return unlock_with(GPUTRACE_ENABLED);
  tracer->batch = batch;
  return unlock_with(GPUTRACE_OK);
}

static void set_order(struct gt_tracer *tracer, uint64_t order) {
  tracer->order = order;
  gt_plans_update();
  gt_routes_update();
}

// A call learns of this from the new generation of plans, even if the tracer was disabled already.
static void begin_closing(struct gt_tracer *tracer) {
  tracer->handle = 0;
  tracer->closed_since = gt_generation + 1;
  set_order(tracer, 0);
}

static gputrace_status switch_tracer(gputrace_tracer handle, bool enabled) {
  struct gt_tracer *tracer = lock_tracer(handle);
  if (!tracer) return GPUTRACE_CLOSED;
  if (enabled != (tracer->order != 0)) set_order(tracer, enabled ? ++serial : 0);
  return unlock_with(GPUTRACE_OK);
}

gputrace_status gt_tracer_enable(gputrace_tracer handle) { return switch_tracer(handle, true); }

gputrace_status gt_tracer_disable(gputrace_tracer handle) { return switch_tracer(handle, false); }

gputrace_status gt_tracer_is_enabled(gputrace_tracer handle, bool *enabled) {
  if (!enabled) return GPUTRACE_INVALID_ARGUMENT;
  struct gt_tracer *tracer = lock_tracer(handle);
  if (!tracer) return GPUTRACE_CLOSED;
  *enabled = tracer->order != 0;
  return unlock_with(GPUTRACE_OK);
}

static void pause_for(uint64_t ns) { gt_wait(&(_Atomic uint32_t){0}, 0, ns); }

// A call says which tracer it is about to run and then checks that it is still open, with no fence between. This is
// that fence, paid for here instead.
static void fence_all_threads(void) {
#if defined(__x86_64__)
  enum { MEMBARRIER = 324 };
#else
  enum { MEMBARRIER = 283 };
#endif
  enum { PRIVATE_EXPEDITED = 1 << 3, REGISTER_PRIVATE_EXPEDITED = 1 << 4 };
  int saved = errno;
  if (syscall(MEMBARRIER, REGISTER_PRIVATE_EXPEDITED, 0) != 0 || syscall(MEMBARRIER, PRIVATE_EXPEDITED, 0) != 0) {
    pause_for(20 * GT_MILLISECOND);  // Before Linux 4.14: in this time every processor has taken an interrupt.
  }
  errno = saved;
}

static void *finish_closing(void *closed) {
  struct gt_tracer *tracer = closed;
  fence_all_threads();
  for (struct gt_thread *thread = gt_threads; thread; thread = thread->next) {
    while (thread->tracing.running & gt_tracer_bit(tracer)) pause_for(50 * 1000);
  }
  void (*release)(void *) = tracer->release;
  void *user = tracer->user;
  gt_lock();
  tracer->taken = false;
  gt_unlock();
  if (release) release(user);
  return NULL;
}

gputrace_status gt_tracer_close(gputrace_tracer handle) {
  struct gt_tracer *tracer = lock_tracer(handle);
  if (!tracer) return GPUTRACE_CLOSED;
  begin_closing(tracer);
  gt_unlock();
  // Two callbacks that closed each other's tracer would wait for ever, as would a delivery that one is waiting for.
  if ((gt_current_thread && gt_current_thread->tracing.running) || gt_on_delivery_thread()) {
    return gt_spawn("gputrace-close", finish_closing, tracer) ? GPUTRACE_OK : GPUTRACE_NO_RESOURCES;
  }
  finish_closing(tracer);
  return GPUTRACE_OK;
}

void gt_tracers_forked(void) {
  for (struct gt_tracer *tracer = gt_tracers; tracer < gt_tracers + GPUTRACE_MAX_TRACERS; tracer++) {
    if (tracer->handle && tracer->batch) begin_closing(tracer);
  }
}
