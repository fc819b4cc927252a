// The clock that stamps records: the processor's counter where the kernel itself keeps time by it, else
// CLOCK_MONOTONIC. The reader turns ticks into nanoseconds by the samples in the trace.
#pragma once

#include "common/agent/base.h"

GT_SHARED bool gt_clock_is_counter;

// Chooses the clock. Call it once, before any stamp is taken.
void gt_clock_choose(void);

uint64_t gt_monotonic_ns(void);

GT_INLINE uint64_t gt_ticks(void) {
  if (GT_UNLIKELY(!gt_clock_is_counter)) return gt_monotonic_ns();
#if defined(__x86_64__)
  return __builtin_ia32_rdtsc() >> 1;  // Still about a nanosecond, and more differences then take one byte.
#elif defined(__aarch64__)
  uint64_t ticks;
  __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
#endif
}

// Reads both clocks at as nearly the same moment as can be had.
void gt_clock_sample(uint64_t *ticks, uint64_t *monotonic_ns);

// How ticks turn into nanoseconds about now. Only records for tools are converted in the process.
struct gt_tick_rate {
  uint64_t ticks, monotonic_ns;
  double ns_per_tick;
};

struct gt_tick_rate gt_tick_rate(void);

static inline uint64_t gt_tick_rate_apply(struct gt_tick_rate rate, uint64_t ticks) {
  return rate.monotonic_ns + (uint64_t)(int64_t)((double)(int64_t)(ticks - rate.ticks) * rate.ns_per_tick);
}

static inline uint64_t gt_ticks_to_ns(uint64_t ticks) { return gt_tick_rate_apply(gt_tick_rate(), ticks); }
