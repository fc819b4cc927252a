#include "tracerapi/agent/dispatch.h"

#include "common/agent/call.h"
#include "common/agent/stacks.h"
#include "tracerapi/agent/turns.h"
#include "tracerapi/agent/work.h"

const struct gt_operation *_Atomic gt_operation_of[GT_OPS];

GT_INLINE bool is_muted(struct gt_thread *thread) {
  return GT_RELAXED(thread->tracing.running) | thread->tracing.muted;
}

// Returns the thread's state, or NULL if this call goes through untraced.
GT_INLINE struct gt_thread *tracing_thread(void) {
  struct gt_thread *thread = gt_thread();
  if (GT_UNLIKELY(!thread)) {
    gt_lose(GT_LOST_NO_MEMORY, 1);
    return NULL;
  }
  return GT_UNLIKELY(is_muted(thread)) ? NULL : thread;
}

GT_INLINE uint64_t record(const struct gt_function *function, uint64_t *words, unsigned word_count) {
  struct gt_thread *thread = tracing_thread();
  if (!thread) return function->invoke(words);
  struct gt_call call;
  gt_call_begin(thread, &call, function, words, word_count);
  uint64_t result = words[word_count - 1] = function->invoke(words);
  gt_call_end(thread, &call, function, words, word_count, 0);
  return result;
}

// The compiler unrolls a copy of record for each common length.
#define RECORD(word_count)                                                                   \
  static uint64_t record_##word_count(const struct gt_function *function, uint64_t *words) { \
    return record(function, words, word_count);                                              \
  }                                                                                          \
  _Static_assert(word_count <= GT_HISTORY_WORDS, "")
RECORD(2);
RECORD(3);
RECORD(4);
RECORD(5);
RECORD(6);
RECORD(7);
RECORD(8);
RECORD(9);

static uint64_t record_any(const struct gt_function *function, uint64_t *words) {
  return record(function, words, function->words);
}

gt_route gt_route_recorded(unsigned word_count) {
  static const gt_route by_length[] = {record_any, record_any, record_2, record_3, record_4,
                                       record_5,   record_6,   record_7, record_8, record_9};
  return word_count < GT_LENGTH(by_length) ? by_length[word_count] : record_any;
}

GT_INLINE void invoke_unless_skipped(struct gt_thread *thread, gputrace_call *call, const struct gt_function *function,
                                     const uint64_t *words) {
  if (GT_UNLIKELY(call->skip)) return;
  void *outer = thread->tracing.call;
  thread->tracing.call = call;
  call->result = function->invoke(words);
  thread->tracing.call = outer;
}

GT_INLINE gputrace_call native_call(const struct gt_function *function, uint64_t *words, uint64_t correlation) {
  return (gputrace_call){.native_op = function->op, .native_params = words, .correlation = correlation};
}

// Runs a function that somebody wants as an operation.
__attribute__((noinline)) static uint64_t trace_operation(struct gt_thread *thread, const struct gt_function *function,
                                                          uint64_t *words, const struct gt_operation *operation) {
  union gt_operation_params params;
  memset(&params, 0, sizeof params);
  thread->tracing.muted = true;
  bool is_operation = operation->describe(words, &params, false);
  thread->tracing.muted = false;

  struct gt_turns turns = GT_TAKE_TURNS(function->op, words, is_operation ? operation->operation : 0, &params);
  gputrace_call call = native_call(function, words, thread->correlation);
  gt_turns_run(thread, &call, turns, false);

  uint64_t start = gt_work_records(operation->operation) ? gt_ticks() : 0;
  invoke_unless_skipped(thread, &call, function, words);
  if (is_operation && !call.skip && !(function->traits & GT_STATUS && call.result)) {
    thread->tracing.muted = true;
    operation->describe(words, &params, true);
    thread->tracing.muted = false;
    if (start) gt_work_record(operation->operation, &params, start, call.correlation);
  }
  gt_turns_run(thread, &call, turns, true);
  return call.result;
}

static uint64_t trace_function(struct gt_thread *thread, const struct gt_function *function, uint64_t *words) {
  struct gt_turns turns = GT_TAKE_TURNS(function->op, words, 0, NULL);
  gputrace_call call = native_call(function, words, thread->correlation);
  gt_turns_run(thread, &call, turns, false);
  invoke_unless_skipped(thread, &call, function, words);
  gt_turns_run(thread, &call, turns, true);
  return call.result;
}

GT_INLINE uint64_t trace(struct gt_thread *thread, const struct gt_function *function, uint64_t *words) {
  const struct gt_operation *operation = GT_ACQUIRE(gt_operation_of[function->op]);
  if (operation &&
      GT_UNLIKELY(GT_RELAXED(gt_subscribers[operation->operation]) || gt_work_records(operation->operation)) &&
      operation->describe) {
    return trace_operation(thread, function, words, operation);
  }
  return trace_function(thread, function, words);
}

uint64_t gt_route_traced(const struct gt_function *function, uint64_t *words) {
  struct gt_thread *thread = tracing_thread();
  if (!thread) return function->invoke(words);
  uint64_t outer = thread->correlation;
  thread->correlation = gt_thread_new_correlation(thread);
  uint64_t result = trace(thread, function, words);
  thread->correlation = outer;
  return result;
}

GT_INLINE void run_lone_run(struct gt_thread *thread, gputrace_call *call, uint64_t generation, gputrace_turn *turns,
                            uint64_t *slot, bool batched, bool epilog) {
  if (batched) {
    gt_turns_run_batch(thread, call, generation, turns, epilog);
  } else {
    gt_turn_run(thread, call, generation, turns, slot, epilog);
  }
}

// The compiler makes one copy for a run with a batch function, and one for a turn without.
GT_INLINE uint64_t trace_one_run(const struct gt_function *function, uint64_t *words, gputrace_turn *turns,
                                 uint64_t generation, struct gt_plan plan, bool batched) {
  struct gt_thread *thread = gt_current_thread;
  gt_plan_copy(plan, turns, words, true);
  if (GT_UNLIKELY(!thread || is_muted(thread) || !gt_plans_hold(generation))) return gt_route_traced(function, words);
  uint64_t outer = thread->correlation, slot = 0;
  gputrace_call call = native_call(function, words, thread->correlation = gt_thread_new_correlation(thread));
  run_lone_run(thread, &call, generation, turns, &slot, batched, false);
  if (GT_LIKELY(!call.skip)) call.result = function->invoke(words);
  run_lone_run(thread, &call, generation, turns, &slot, batched, true);
  thread->correlation = outer;
  return call.result;
}

uint64_t gt_route_one_tracer(const struct gt_function *function, uint64_t *words) {
  uint64_t generation = GT_ACQUIRE(gt_generation);
  struct gt_plan plan = gt_plan_of(generation, function->op);
  if (GT_UNLIKELY(plan.shape != GT_ONE_TURN)) return gt_route_traced(function, words);
  gputrace_turn turn;
  plan.count = 1;
  return trace_one_run(function, words, &turn, generation, plan, false);
}

uint64_t gt_route_short_batch(const struct gt_function *function, uint64_t *words) {
  uint64_t generation = GT_ACQUIRE(gt_generation);
  struct gt_plan plan = gt_plan_of(generation, function->op);
  if (GT_UNLIKELY(plan.shape != GT_SHORT_BATCH || plan.count - 1 >= GT_SHORT_BATCH_TURNS)) {
    return gt_route_traced(function, words);
  }
  gputrace_turn turns[GT_SHORT_BATCH_TURNS];
  return trace_one_run(function, words, turns, generation, plan, true);
}

uint64_t gt_route_traced_and_recorded(const struct gt_function *function, uint64_t *words) {
  struct gt_thread *thread = tracing_thread();
  if (!thread) return function->invoke(words);
  struct gt_call call;
  gt_call_begin(thread, &call, function, words, function->words);
  uint64_t result = words[function->words - 1] = trace(thread, function, words);
  gt_call_end(thread, &call, function, words, function->words, 0);
  return result;
}

uint64_t gt_route_with_stack(const struct gt_function *function, uint64_t *words) {
  struct gt_thread *thread = tracing_thread();
  if (!thread) return function->invoke(words);
  uint32_t stack = thread->appending ? 0 : gt_stack_here(thread);
  struct gt_call call;
  gt_call_begin(thread, &call, function, words, function->words);
  if (call.depth < GT_FRAMES) thread->open->frames[call.depth].op |= (uint64_t)stack << GT_FRAME_STACK_SHIFT;
  uint64_t result = words[function->words - 1] = trace(thread, function, words);
  gt_call_end(thread, &call, function, words, function->words, stack);
  return result;
}

void gt_announce(unsigned operation, union gt_operation_params *params, uint64_t correlation, void (*run)(void *),
                 void *data) {
  struct gt_thread *thread = tracing_thread();
  struct gt_turns turns = thread ? GT_TAKE_TURNS(operation, params, 0, NULL) : (struct gt_turns){0};
  gputrace_call call = {.correlation = correlation};
  // A call that an exception has left may still be noted, but is then no longer the thread's innermost.
  const gputrace_call *native = thread ? thread->tracing.call : NULL;
  if (native && (uintptr_t)native > (uintptr_t)&call && native->correlation == thread->correlation) {
    call.native_op = native->native_op;
    call.native_params = native->native_params;
  }
  gt_turns_run(thread, &call, turns, false);
  run(data);
  call.result = 0;
  gt_turns_run(thread, &call, turns, true);
}
