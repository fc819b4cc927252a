// An op's plan is the turns of the tracers that want it, in order. Plans are made when tracers change, so that a call
// has only to copy one. There are two sets of them: calls read one, while the next generation is written to the other.
#pragma once

#include "tracerapi/agent/backend.h"

// A run is a turn and those that follow it with the same batch function, or a turn alone if it has none. Of the words
// in internal, only those of a run's first turn are read.
enum { GT_TURN_BATCH, GT_TURN_RUN_TRACERS };

// What a turn holds in internal_index.
struct gt_turn_place {
  uint8_t tracer;
  uint8_t rank;  // Of its tracer, among those that are enabled.
  uint8_t run_length;
  uint8_t run_has;  // 1 for any prolog, and 2 for any epilog.
};

// The plans that have routes of their own: a lone turn, or a few turns that share a batch function.
enum gt_plan_shape { GT_ANY_TURNS, GT_ONE_TURN, GT_SHORT_BATCH };
enum { GT_SHORT_BATCH_TURNS = 8 };

struct gt_plan {
  const gputrace_turn *turns;
  uint32_t count;
  enum gt_plan_shape shape;
};

// By op, and by whether the generation is odd.
GT_SHARED struct gt_plan gt_plans[GT_OPS][2];

// Rises with each change to the tracers, and so tells a call whether one may have closed since it took its turns.
GT_SHARED _Atomic uint64_t gt_generation;

// Makes room for any plans of so many tracers, and reports whether there is. Call both with gt_lock held.
bool gt_plans_reserve(size_t tracers);
void gt_plans_update(void);

// Makes one plan of the copies of two, which are of one generation.
void gt_turns_merge(gputrace_turn *turns, size_t count);

GT_INLINE struct gt_turn_place gt_turn_place(const gputrace_turn *turn) {
  struct gt_turn_place place;
  __builtin_memcpy(&place, &turn->internal_index, sizeof place);
  return place;
}

// A plan may be read while it is written, as gt_plans_hold then says that the reading is void.
#ifdef __SANITIZE_THREAD__
#define GT_READS_PLANS static __attribute__((no_sanitize("thread"), noinline, unused))
#define GT_PLANS_FENCE atomic_signal_fence  // The sanitizer refuses any other.
#else
#define GT_READS_PLANS GT_INLINE
#define GT_PLANS_FENCE atomic_thread_fence
#endif

GT_READS_PLANS struct gt_plan gt_plan_of(uint64_t generation, unsigned op) { return gt_plans[op][generation % 2]; }

// Reports whether what was read of a generation's plans is whole.
GT_INLINE bool gt_plans_hold(uint64_t generation) {
  GT_PLANS_FENCE(memory_order_acquire);
  return GT_LIKELY(GT_RELAXED(gt_generation) == generation);
}

GT_READS_PLANS void gt_plan_copy(struct gt_plan plan, gputrace_turn *turns, void *params, bool is_one_run) {
  for (size_t i = 0; i < plan.count; i++) {
    const gputrace_turn *from = &plan.turns[i];
    gputrace_turn *to = &turns[i];
    to->prolog = from->prolog, to->epilog = from->epilog, to->user = from->user, to->params = params;
    __builtin_memcpy(&to->slot, &from->slot, offsetof(gputrace_turn, internal) - offsetof(gputrace_turn, slot));
    if (is_one_run && i > 0) continue;
    to->internal[GT_TURN_BATCH] = from->internal[GT_TURN_BATCH];
    to->internal[GT_TURN_RUN_TRACERS] = from->internal[GT_TURN_RUN_TRACERS];
  }
}
