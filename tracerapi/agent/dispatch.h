// The routes that a call can take between its wrapper and the runtime.
#pragma once

#include "tracerapi/agent/backend.h"
#include "tracerapi/agent/routes.h"

// By op: the operation that a function is, or NULL.
GT_SHARED const struct gt_operation *_Atomic gt_operation_of[GT_OPS];

// Returns the route that only records, for a function of so many words.
gt_route gt_route_recorded(unsigned word_count);

// Runs the tracers' callbacks round the call.
uint64_t gt_route_traced(const struct gt_function *function, uint64_t *words);

// The same with no loops, for a function that is wanted only as itself: by one tracer without a batch function, or by
// a few that share one. Both are right whatever has changed since.
uint64_t gt_route_one_tracer(const struct gt_function *function, uint64_t *words);
uint64_t gt_route_short_batch(const struct gt_function *function, uint64_t *words);

// The record's time includes the callbacks, its arguments are what the driver got, and its result what the program got.
uint64_t gt_route_traced_and_recorded(const struct gt_function *function, uint64_t *words);

// The same, with the call's stack. The record's time does not include finding that.
uint64_t gt_route_with_stack(const struct gt_function *function, uint64_t *words);
