#include "tracerapi/agent/buffers.h"

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

#include "common/agent/clock.h"
#include "common/agent/last_thread.h"
#include "common/agent/recorder.h"
#include "common/agent/thread.h"
#include "tracerapi/agent/tracers.h"

static const uint64_t patience_ns = 5000ull * GT_MILLISECOND;

struct half {
  uint8_t *data;
  size_t used, count;
};

// A buffer has the index, and the handle, of the tracer that feeds it.
static struct buffer {
  _Alignas(64) _Atomic bool locked;
  _Atomic gputrace_buffer handle;  // 0 unless it is open.
  gputrace_buffer_options options;
  uint8_t *memory;  // Of both halves.
  struct half filling, spare;
  uint64_t dropped;
  bool gave_up;  // A caller has waited in vain since the last delivery.
  _Atomic bool due;
  _Atomic uint32_t thread;
  uint64_t taken;
  _Atomic uint32_t delivered;  // Changes after each batch.
  _Atomic uint64_t done;       // Catches up with taken, the count of batches.
} buffers[GPUTRACE_MAX_TRACERS];

static struct courier {
  _Atomic bool started;
  _Atomic uint32_t bell;
  _Atomic uint32_t tid;
} couriers[GPUTRACE_MAX_TRACERS + 1];
static _Atomic uint32_t own_couriers;

// It is held for one record, or to swap the halves.
static void lock(struct buffer *b) {
  for (unsigned spins = 0; GT_RELAXED(b->locked) || atomic_exchange_explicit(&b->locked, true, memory_order_acquire);) {
    if (++spins > 100) sched_yield();
  }
}

static void unlock(struct buffer *b) { GT_PUBLISH(b->locked, false); }

static void ask_for_delivery(struct buffer *b) {
  if (!GT_RELAXED(b->due) && !atomic_exchange(&b->due, true)) gt_signal(&couriers[b->thread].bell);
}

// Called with the lock held, which it drops meanwhile. Reports whether there was a delivery.
static bool await_room(struct buffer *b) {
  if (!b->options.block || b->gave_up) return false;
  uint32_t seen = b->delivered;
  unlock(b);
  ask_for_delivery(b);
  for (uint64_t start = gt_monotonic_ns(); b->delivered == seen && gt_monotonic_ns() - start < patience_ns;) {
    gt_wait(&b->delivered, seen, 100 * GT_MILLISECOND);
  }
  lock(b);
  b->gave_up = b->delivered == seen;
  return !b->gave_up;
}

GT_INLINE void add(struct buffer *b, const gputrace_record *record, const void *params) {
  lock(b);
  while (GT_UNLIKELY(b->filling.used + record->size > b->options.size) && await_room(b)) continue;
  bool open = GT_RELAXED(b->handle) && (record->kind == GPUTRACE_RECORD_CALL || b->options.device);
  if (open && b->filling.used + record->size <= b->options.size) {
    gputrace_record *to = (gputrace_record *)(b->filling.data + b->filling.used);
    *to = *record;
    memcpy(to + 1, params, record->size - sizeof *record);
    b->filling.used += record->size;
    b->filling.count++;
  } else {
    b->dropped += open;
  }
  bool due = b->filling.used >= b->options.watermark || b->dropped;
  unlock(b);
  if (due) ask_for_delivery(b);
}

static void before_call(gputrace_call *call, void *buffer, uint64_t *start) {
  (void)call, (void)buffer;
  *start = gt_ticks();
}

// The delivery thread turns the ticks into nanoseconds.
static void after_call(gputrace_call *call, void *buffer, uint64_t *start) {
  struct gt_thread *thread = gt_current_thread;
  gputrace_record record = {.size = sizeof record + (gt_function_by_op(call->op)->words - 1u) * sizeof(uint64_t),
                            .kind = GPUTRACE_RECORD_CALL,
                            .op = (uint16_t)call->op,
                            .tid = thread->stream.tid,
                            .correlation = call->correlation,
                            .external = gt_thread_external(thread),
                            .start_ns = *start,
                            .end_ns = gt_ticks(),
                            .result = call->result};
  add(buffer, &record, call->params);
}

void gt_buffers_add_work(const struct gt_work *w, uint64_t start_ns, uint64_t end_ns) {
  gputrace_record record = {.size = sizeof record + sizeof(union gt_operation_params),
                            .tid = w->tid,
                            .correlation = w->correlation,
                            .external = w->external,
                            .start_ns = start_ns,
                            .end_ns = end_ns > start_ns ? end_ns : start_ns};
  union gt_operation_params params;
  memset(&params, 0, sizeof params);
  if (w->kind == GT_KERNEL) {
    record.kind = GPUTRACE_RECORD_KERNEL, record.op = GPUTRACE_KERNEL_LAUNCH;
    params.launch =
        (gputrace_launch_params){.name = w->kernel->name, .device = w->queue.device, .queue = w->queue.handle};
    memcpy(params.launch.grid, w->grid, sizeof w->grid);
    memcpy(params.launch.group, w->group, sizeof w->group);
  } else if (w->kind == GT_COPY) {
    record.kind = GPUTRACE_RECORD_COPY, record.op = GPUTRACE_MEMORY_COPY;
    params.copy =
        (gputrace_copy_params){w->destination, w->source, w->bytes, w->direction, w->queue.device, w->queue.handle};
  } else if (w->kind == GT_FILL) {
    record.kind = GPUTRACE_RECORD_FILL, record.op = GPUTRACE_MEMORY_FILL;
    params.fill = (gputrace_fill_params){w->destination, w->bytes, w->queue.handle, w->queue.device};
  } else {
    return;
  }
  for (struct buffer *b = buffers; b < buffers + GT_LENGTH(buffers); b++) {
    if (GT_ACQUIRE(b->handle) && b->options.device) add(b, &record, &params);
  }
}

static void deliver(struct buffer *b) {
  lock(b);
  b->due = false;
  struct half batch = b->filling;
  b->filling = (struct half){b->spare.data, 0, 0};
  b->spare = batch;
  uint64_t dropped = b->dropped, number = ++b->taken;
  b->dropped = 0;
  b->gave_up = false;
  gputrace_buffer_options options = b->options;
  unlock(b);
  gt_signal(&b->delivered);

  struct gt_tick_rate rate = gt_tick_rate();
  for (size_t at = 0; at < batch.used;) {
    gputrace_record *record = (gputrace_record *)(batch.data + at);
    if (record->kind == GPUTRACE_RECORD_CALL) {
      record->start_ns = gt_tick_rate_apply(rate, record->start_ns);
      record->end_ns = gt_tick_rate_apply(rate, record->end_ns);
    }
    at += record->size;
  }
  if (batch.count || dropped) options.deliver((gputrace_record *)batch.data, batch.count, dropped, options.user);
  b->done = number;
  gt_signal(&b->delivered);
}

static void *run_courier(void *argument) {
  struct courier *courier = argument;
  courier->tid = gt_tid();
  gt_mute(true);
  for (;;) {
    uint32_t seen = courier->bell;
    for (struct buffer *b = buffers; b < buffers + GT_LENGTH(buffers); b++) {
      if (b->due && &couriers[b->thread] == courier) deliver(b);
    }
    gt_exit_if_only_own_threads_are_left();
    gt_wait(&courier->bell, seen, 100 * GT_MILLISECOND);
  }
  return NULL;
}

bool gt_on_delivery_thread(void) {
  uint32_t tid = gt_tid();
  for (size_t i = 0; i < GT_LENGTH(couriers); i++) {
    if (couriers[i].tid == tid) return true;
  }
  return false;
}

gputrace_status gt_delivery_thread_create(uint32_t *thread) {
  if (!thread) return GPUTRACE_INVALID_ARGUMENT;
  uint32_t number = own_couriers;
  do {
    if (number + 1 == GT_LENGTH(couriers)) return GPUTRACE_LIMIT;
  } while (!atomic_compare_exchange_weak(&own_couriers, &number, number + 1));
  if (!gt_spawn("gputrace-tool", run_courier, &couriers[number + 1])) return GPUTRACE_NO_RESOURCES;
  couriers[ *thread = number + 1].started = true;
  return GPUTRACE_OK;
}

static _Atomic bool shared_courier_runs;

// A forked child has no delivery threads, so it starts with no buffers.
static void forked(void) {
  for (struct buffer *b = buffers; b < buffers + GT_LENGTH(buffers); b++) {
    if (b->handle) gt_tracer_disable(b->handle);
  }
  memset(buffers, 0, sizeof buffers);
  memset(couriers, 0, sizeof couriers);
  gt_device_timed -= atomic_exchange(&gt_device_buffers, 0);
  own_couriers = shared_courier_runs = 0;
}

static void watch_forks(void) { pthread_atfork(NULL, NULL, forked); }

static gputrace_status check(gputrace_buffer_options *o) {
  if (!o->size) o->size = 1 << 20;
  if (!o->watermark) o->watermark = o->size / 2;
  if (!o->deliver || o->size < 4096 || o->size > 1 << 30 || o->watermark > o->size || o->thread > own_couriers ||
      (o->thread && !couriers[o->thread].started) || (o->op_count && !o->ops)) {
    return GPUTRACE_INVALID_ARGUMENT;
  }
  for (size_t i = 0; i < o->op_count; i++) {
    if (!gt_function_by_op(o->ops[i])) return GPUTRACE_UNKNOWN_OP;
  }
  o->size &= ~(size_t)7;
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, watch_forks);
  if (!o->thread && !atomic_exchange(&shared_courier_runs, true) && !gt_spawn("gputrace-tool", run_courier, couriers)) {
    shared_courier_runs = false;
    return GPUTRACE_NO_RESOURCES;
  }
  return GPUTRACE_OK;
}

gputrace_status gt_buffer_create(const gputrace_buffer_options *given, gputrace_buffer *handle) {
  if (!given || !handle) return GPUTRACE_INVALID_ARGUMENT;
  gputrace_buffer_options options = *given;
  gputrace_status status = check(&options);
  if (status != GPUTRACE_OK) return status;
  uint8_t *memory = gt_map(2 * options.size);
  if (!memory) return GPUTRACE_NO_RESOURCES;
  if ((status = gt_tracer_create(NULL, NULL, handle)) != GPUTRACE_OK) {
    munmap(memory, 2 * options.size);
    return status;
  }
  struct buffer *b = &buffers[*handle % GPUTRACE_MAX_TRACERS];
  gt_tracers[b - buffers].user = b;
  lock(b);
  b->options = options;
  b->thread = options.thread;
  b->memory = memory;
  b->filling = (struct half){memory, 0, 0};
  b->spare = (struct half){memory + options.size, 0, 0};
  b->handle = *handle;
  unlock(b);
  if (options.device) gt_timing_begins();
  gt_device_buffers += options.device;
  gt_device_timed += options.device;
  gt_tracer_set(*handle, options.ops, options.op_count, before_call, after_call);
  return gt_tracer_enable(*handle);
}

static void await_delivery(struct buffer *b) {
  lock(b);
  uint64_t wanted = b->taken + 1;
  ask_for_delivery(b);
  unlock(b);
  for (uint32_t seen; seen = b->delivered, b->done < wanted;) gt_wait(&b->delivered, seen, 100 * GT_MILLISECOND);
}

gputrace_status gt_buffer_flush(gputrace_buffer handle) {
  struct buffer *b = &buffers[handle % GPUTRACE_MAX_TRACERS];
  if (!handle || b->handle != handle) return GPUTRACE_CLOSED;
  if (gt_on_delivery_thread()) return GPUTRACE_IN_CALLBACK;
  if (b->options.device) gt_work_flush();
  await_delivery(b);
  return GPUTRACE_OK;
}

gputrace_status gt_buffers_flush_all(void) {
  if (gt_on_delivery_thread()) return GPUTRACE_IN_CALLBACK;
  for (struct buffer *b = buffers; b < buffers + GT_LENGTH(buffers); b++) gt_buffer_flush(b->handle);
  return GPUTRACE_OK;
}

gputrace_status gt_buffer_close(gputrace_buffer handle) {
  if (gt_current_thread && gt_current_thread->tracing.running) return GPUTRACE_IN_CALLBACK;
  gputrace_status status = gt_buffer_flush(handle);
  struct buffer *b = &buffers[handle % GPUTRACE_MAX_TRACERS];
  if (status != GPUTRACE_OK) return status;
  if (!atomic_compare_exchange_strong(&b->handle, &(gputrace_buffer){handle}, 0)) return GPUTRACE_CLOSED;
  gt_device_buffers -= b->options.device;
  gt_device_timed -= b->options.device;
  await_delivery(b);
  munmap(b->memory, 2 * b->options.size);
  return gt_tracer_close(handle);  // Last, as it frees the index.
}
