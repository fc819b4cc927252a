#include "tracerapi/agent/work.h"

#include "common/agent/clock.h"
#include "common/agent/events.h"
#include "common/agent/stacks.h"
#include "common/agent/thread.h"
#include "tracerapi/agent/buffers.h"
#include "tracerapi/agent/pause.h"
#include "tracerapi/agent/tools.h"

_Atomic unsigned gt_device_timed, gt_device_buffers;

static void (*_Atomic collectors[16])(void);

static bool recording(void) { return gt_settings.recording && gt_settings.time_device; }

void gt_work_start(void) {
  if (!recording()) return;
  gt_timing_begins();
  gt_device_timed++;
}

bool gt_device_watched(void) { return recording() || gt_tools_present(); }

static uint32_t call_stack(void) {
  return GT_UNLIKELY(gt_settings.stacks) && gt_current_thread ? gt_stack_of_open_calls(gt_current_thread) : 0;
}

void gt_work_submit(struct gt_work *w) {
  struct gt_thread *thread = gt_thread();
  w->submitted = gt_ticks();
  w->id = thread ? gt_thread_new_correlation(thread) : 0;
  w->tid = thread ? thread->stream.tid : 0;
  w->external = thread ? gt_thread_external(thread) : 0;
  w->recorded = recording() && !GT_RELAXED(gt_paused);
  if (!w->recorded) return;
  uint32_t stack = call_stack();  // It is each event's last word, and left out if it is 0.
  if (w->kind == GT_KERNEL) {
    uint64_t words[] = {w->id,           w->kind,          w->queue.id, w->kernel->id, w->grid[0],
                        w->grid[1],      w->grid[2],       w->group[0], w->group[1],   w->group[2],
                        w->shared_bytes, w->private_bytes, stack};
    gt_emit(GT_EVENT_SUBMIT, w->submitted, w->submitted, w->correlation, words, GT_LENGTH(words) - !stack);
  } else {
    uint64_t words[] = {w->id, w->kind, w->queue.id, w->bytes, w->destination, w->source, w->direction, stack};
    gt_emit(GT_EVENT_SUBMIT, w->submitted, w->submitted, w->correlation, words, GT_LENGTH(words) - !stack);
  }
}

// These events start when their work was submitted, which puts them beside its first event in order of time.

void gt_work_done(const struct gt_work *work, const struct gt_clock *clock, uint64_t start, uint64_t end) {
  if (work->recorded) {
    uint64_t words[] = {work->id, clock->id, start, end - start};
    gt_emit(GT_EVENT_DONE, work->submitted, gt_ticks(), work->correlation, words, GT_LENGTH(words));
  }
  if (GT_RELAXED(gt_device_buffers))
    gt_buffers_add_work(work, gt_clock_to_ns(clock, start), gt_clock_to_ns(clock, end));
}

static void end_without_times(const struct gt_work *work, uint32_t reason) {
  if (work->recorded) {
    gt_emit(GT_EVENT_UNTIMED, work->submitted, work->submitted, work->correlation, (uint64_t[]){work->id, reason}, 2);
  }
}

void gt_work_untimed(const struct gt_work *work, uint32_t reason) {
  end_without_times(work, reason);
  if (GT_RELAXED(gt_device_buffers)) gt_buffers_add_work(work, 0, 0);
}

void gt_work_refused(const struct gt_work *work) { end_without_times(work, 0); }

void gt_work_on_flush(void (*collect)(void)) {
  for (size_t i = 0; i < GT_LENGTH(collectors); i++) {
    void (*there)(void) = NULL;
    if (atomic_compare_exchange_strong(&collectors[i], &there, collect) || there == collect) return;
  }
}

void gt_work_flush(void) {
  bool muted = gt_mute(true);
  for (size_t i = 0; i < GT_LENGTH(collectors) && collectors[i]; i++) collectors[i]();
  gt_mute(muted);
}

// An address is dated as late as it can have been allocated and as early as it can have been freed, so that one which
// passes between threads never seems to be live twice.
void gt_work_record(unsigned operation, const union gt_operation_params *params, uint64_t start, uint64_t correlation) {
  const gputrace_memory_params *m = &params->memory;
  if (!m->address) return;
  if (operation == GPUTRACE_MEMORY_FREE) {
    gt_emit(GT_EVENT_FREE, start, start, correlation, &m->address, 1);
  } else {
    uint64_t now = gt_ticks();
    gt_emit(GT_EVENT_ALLOCATE, now, now, correlation,
            (uint64_t[]){m->address, m->bytes, m->kind, m->device, call_stack()}, 5);
  }
}
