#include "hsa/agent/copies.h"

#include "hsa/agent/substitutes.h"
#include "hsa/agent/tables.gen.h"
#include "hsa/agent/watches.h"

// One copy while the runtime is asked for it.
struct submission {
  struct gt_work work;
  struct gt_hsa_watch *watch;
  hsa_signal_t signal;  // For the runtime.
};

// What the runtime refuses or ignores at a glance is left to it.
static bool is_valid(uint64_t bytes, uint32_t dependency_count, const hsa_signal_t *dependencies, hsa_signal_t signal) {
  return bytes && signal.handle && (dependencies || !dependency_count) && GT_RELAXED(gt_hsa_running);
}

static struct gt_work describe(const struct gt_hsa_device *device, const void *destination, const void *source,
                               uint64_t bytes) {
  return (struct gt_work){.kind = GT_COPY,
                          .queue = device->copy_engines,
                          .correlation = gt_correlation(),
                          .bytes = bytes,
                          .destination = (uint64_t)destination,
                          .source = (uint64_t)source};
}

// The runtime has the source's GPU do the copy, or else the destination's. With neither, it is no device work.
static struct submission begin(hsa_agent_t from_agent, hsa_agent_t to_agent, const void *to, const void *from,
                               uint64_t bytes, hsa_signal_t signal) {
  struct submission submission = {.signal = signal};
  struct gt_hsa_device *device = gt_hsa_device_of_agent(from_agent.handle);
  if (!device) device = gt_hsa_device_of_agent(to_agent.handle);
  if (GT_RELAXED(gt_device_timed) && device && device->chosen) {
    submission.work = describe(device, to, from, bytes);
    submission.work.direction = gt_hsa_direction(to, to_agent.handle, from, from_agent.handle);
    gt_work_submit(&submission.work);
    submission.watch = gt_hsa_watch(&submission.work, device, &submission.signal);
  }
  if (!submission.watch) {
    gt_hsa_give_back(signal);
    gt_hsa_answer_from(signal, NULL);
  }
  return submission;
}

static hsa_status_t end(const struct submission *submission, hsa_status_t status) {
  if (submission->watch) {
    gt_hsa_watch_confirm(submission->watch, status == HSA_STATUS_SUCCESS);
  } else if (submission->work.kind && status == HSA_STATUS_SUCCESS) {
    gt_hsa_lose(&submission->work, GT_HSA_NO_SIGNAL);
  } else if (submission->work.kind) {
    gt_work_refused(&submission->work);
  }
  return status;
}

static hsa_status_t copy_async(void *to, hsa_agent_t to_agent, const void *from, hsa_agent_t from_agent, size_t bytes,
                               uint32_t count, const hsa_signal_t *dependencies, hsa_signal_t signal) {
  if (!is_valid(bytes, count, dependencies, signal)) {
    return GT_REAL(hsa_amd_memory_async_copy)(to, to_agent, from, from_agent, bytes, count, dependencies, signal);
  }
  struct submission s = begin(from_agent, to_agent, to, from, bytes, signal);
  return end(&s,
             GT_REAL(hsa_amd_memory_async_copy)(to, to_agent, from, from_agent, bytes, count, dependencies, s.signal));
}

static hsa_status_t copy_on_engine(void *to, hsa_agent_t to_agent, const void *from, hsa_agent_t from_agent,
                                   size_t bytes, uint32_t count, const hsa_signal_t *dependencies, hsa_signal_t signal,
                                   hsa_amd_sdma_engine_id_t engine, bool force_dma) {
  struct submission s = {.signal = signal};
  if (is_valid(bytes, count, dependencies, signal)) s = begin(from_agent, to_agent, to, from, bytes, signal);
  return end(&s, GT_REAL(hsa_amd_memory_async_copy_on_engine)(to, to_agent, from, from_agent, bytes, count,
                                                              dependencies, s.signal, engine, force_dma));
}

static hsa_status_t copy_rectangle(const hsa_pitched_ptr_t *to, const hsa_dim3_t *to_offset,
                                   const hsa_pitched_ptr_t *from, const hsa_dim3_t *from_offset,
                                   const hsa_dim3_t *range, hsa_agent_t agent, hsa_amd_copy_direction_t direction,
                                   uint32_t count, const hsa_signal_t *dependencies, hsa_signal_t signal) {
  struct submission s = {.signal = signal};
  uint64_t bytes = to && from && range ? (uint64_t)range->x * range->y * range->z : 0;
  if (is_valid(bytes, count, dependencies, signal)) s = begin(agent, agent, to->base, from->base, bytes, signal);
  return end(&s, GT_REAL(hsa_amd_memory_async_copy_rect)(to, to_offset, from, from_offset, range, agent, direction,
                                                         count, dependencies, s.signal));
}

// The runtime does these with signals of its own, so all that can be known is that they ran.
static hsa_status_t count_blocking(enum gt_work_kind kind, const void *to, const void *from, uint64_t bytes,
                                   hsa_status_t status) {
  if (status != HSA_STATUS_SUCCESS || !bytes || !GT_RELAXED(gt_device_timed) || !gt_hsa_running) return status;
  const struct gt_hsa_device *device = gt_hsa_device_holding(from);
  if (!device) device = gt_hsa_device_holding(to);
  if (!device || !device->chosen) return status;
  struct gt_work work = describe(device, to, from, bytes);
  work.kind = kind;
  work.direction = gt_hsa_direction(to, 0, from, 0);
  gt_work_submit(&work);
  gt_hsa_lose(&work, GT_HSA_BLOCKING);
  return status;
}

static hsa_status_t copy_blocking(void *to, const void *from, size_t bytes) {
  return count_blocking(GT_COPY, to, from, bytes, GT_REAL(hsa_memory_copy)(to, from, bytes));
}

static hsa_status_t fill_blocking(void *to, uint32_t value, size_t count) {
  return count_blocking(GT_FILL, to, NULL, count * sizeof value, GT_REAL(hsa_amd_memory_fill)(to, value, count));
}

static hsa_status_t keep_stamping(bool enable) {
  (void)enable;
  return GT_REAL(hsa_amd_profiling_async_copy_enable)(true);
}

void gt_hsa_copies_add_hooks(void) {
  GT_TIMING_HOOK(hsa_amd_memory_async_copy, copy_async);
  GT_TIMING_HOOK(hsa_amd_memory_async_copy_on_engine, copy_on_engine);
  GT_TIMING_HOOK(hsa_amd_memory_async_copy_rect, copy_rectangle);
  GT_TIMING_HOOK(hsa_memory_copy, copy_blocking);
  GT_TIMING_HOOK(hsa_amd_memory_fill, fill_blocking);
  GT_HOOK(hsa_amd_profiling_async_copy_enable, keep_stamping);
}

void gt_hsa_copies_start(void) { keep_stamping(true); }
