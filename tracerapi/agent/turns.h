// A call copies the plan of the tracers that want it, and runs the same turns before and after the driver. So disabling
// a tracer keeps the epilogs of calls in flight, and nothing is held while the driver runs.
#pragma once

#include "common/agent/thread.h"
#include "tracerapi/agent/plans.h"
#include "tracerapi/agent/tracers.h"

// Says which tracers the thread is about to run. Closing waits for that to end; see fence_all_threads.
GT_INLINE void gt_turns_hold(struct gt_thread *thread, uint64_t tracers) {
#ifdef __SANITIZE_THREAD__  // It knows nothing of membarrier.
  thread->tracing.running = tracers;
#else
  GT_PUBLISH(thread->tracing.running, tracers);
  atomic_signal_fence(memory_order_seq_cst);
#endif
}

GT_INLINE bool gt_turn_is_open(const gputrace_turn *turn, uint64_t generation) {
  return gt_tracers[gt_turn_place(turn).tracer].closed_since <= generation;
}

// Takes the callbacks out of the turns whose tracers have closed, and reports whether any of one kind are left.
__attribute__((noinline, cold, unused)) static bool gt_turns_drop_closed(gputrace_turn *turns, uint64_t generation,
                                                                         bool epilog) {
  bool any = false;
  for (gputrace_turn *turn = turns; turn < turns + gt_turn_place(turns).run_length; turn++) {
    if (!gt_turn_is_open(turn, generation)) turn->prolog = turn->epilog = NULL;
    any |= (epilog ? turn->epilog : turn->prolog) != NULL;
  }
  return any;
}

// Runs the run that starts with a turn that has a batch function.
GT_INLINE void gt_turns_run_batch(struct gt_thread *thread, gputrace_call *call, uint64_t generation,
                                  gputrace_turn *turns, bool epilog) {
  struct gt_turn_place place = gt_turn_place(turns);
  if (!(place.run_has & 1 << epilog)) return;
  gt_turns_hold(thread, turns->internal[GT_TURN_RUN_TRACERS]);
  if (GT_LIKELY(gt_generation == generation) || gt_turns_drop_closed(turns, generation, epilog)) {
    ((gputrace_batch)turns->internal[GT_TURN_BATCH])(call, turns, place.run_length, epilog);
  }
  GT_PUBLISH(thread->tracing.running, 0);
}

// Runs a turn that has no batch function. Its slot is given apart, so that the rest of it can stay in registers.
GT_INLINE void gt_turn_run(struct gt_thread *thread, gputrace_call *call, uint64_t generation,
                           const gputrace_turn *turn, uint64_t *slot, bool epilog) {
  gputrace_callback callback = epilog ? turn->epilog : turn->prolog;
  gt_turns_hold(thread, turn->internal[GT_TURN_RUN_TRACERS]);
  if (GT_LIKELY(callback) && (GT_LIKELY(gt_generation == generation) || gt_turn_is_open(turn, generation))) {
    call->op = turn->op;
    call->params = turn->params;
    callback(call, turn->user, slot);
  }
  GT_PUBLISH(thread->tracing.running, 0);
}

// The turns that a call has taken.
struct gt_turns {
  uint64_t generation;
  gputrace_turn *first, *end;
};

GT_INLINE void gt_turns_run(struct gt_thread *thread, gputrace_call *call, struct gt_turns turns, bool epilog) {
  for (gputrace_turn *turn = turns.first; turn < turns.end;) {
    if (turn->internal[GT_TURN_BATCH]) {
      gt_turns_run_batch(thread, call, turns.generation, turn, epilog);
      turn += gt_turn_place(turn).run_length;
    } else {
      gt_turn_run(thread, call, turns.generation, turn, &turn->slot, epilog);
      turn++;
    }
  }
}

// Returns the turns of an op and, unless that is 0, of another, in room that lasts until the calling function returns.
// Room for all tracers would overflow a thread's small stack, so it is made to fit, and again only if a plan has grown.
#define GT_TAKE_TURNS(op, params, other_op, other_params)                                               \
  ({                                                                                                    \
    struct gt_turns taken_ = {0};                                                                       \
    struct gt_plan plan_, other_;                                                                       \
    size_t room_ = 0;                                                                                   \
    do {                                                                                                \
      taken_.generation = GT_ACQUIRE(gt_generation);                                                    \
      plan_ = gt_plan_of(taken_.generation, op);                                                        \
      other_ = (other_op) ? gt_plan_of(taken_.generation, other_op) : (struct gt_plan){0};              \
      size_t count_ = (size_t)plan_.count + other_.count;                                               \
      if (count_ > room_) taken_.first = __builtin_alloca((room_ = count_) * sizeof(gputrace_turn));    \
      gt_plan_copy(plan_, taken_.first, params, false);                                                 \
      gt_plan_copy(other_, taken_.first + plan_.count, other_params, false);                            \
      taken_.end = taken_.first + count_;                                                               \
    } while (!gt_plans_hold(taken_.generation));                                                        \
    if (plan_.count && other_.count) gt_turns_merge(taken_.first, (size_t)(taken_.end - taken_.first)); \
    taken_;                                                                                             \
  })
