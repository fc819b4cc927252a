#include "tracerapi/agent/routes.h"

#include <pthread.h>

#include "common/agent/recorder.h"
#include "common/agent/settings.h"
#include "common/agent/stacks.h"
#include "tracerapi/agent/dispatch.h"
#include "tracerapi/agent/pause.h"
#include "tracerapi/agent/plans.h"
#include "tracerapi/agent/ranges.h"
#include "tracerapi/agent/tracers.h"
#include "tracerapi/agent/work.h"

_Atomic gt_route gt_routes[GT_OPS];
_Atomic gt_code gt_next[GT_OPS];
_Atomic bool gt_recorded[GT_OPS];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void gt_lock(void) { pthread_mutex_lock(&lock); }

void gt_unlock(void) { pthread_mutex_unlock(&lock); }

static gt_route choose(const struct gt_function *function) {
  const struct gt_operation *operation = gt_operation_of[function->op];
  bool as_operation = operation && (gt_subscribers[operation->operation] || gt_work_records(operation->operation));
  struct gt_plan plan = gt_plan_of(gt_generation, function->op);
  bool recorded = gt_recorded[function->op] && !gt_paused;
  if (recorded && gt_settings.stacked[function->op]) return gt_route_with_stack;
  if (!plan.count && !as_operation) return recorded ? gt_route_recorded(function->words) : NULL;
  if (recorded) return gt_route_traced_and_recorded;
  if (as_operation || plan.shape == GT_ANY_TURNS) return gt_route_traced;
  return plan.shape == GT_SHORT_BATCH ? gt_route_short_batch : gt_route_one_tracer;
}

void gt_routes_update(void) {
  GT_EACH_API(api) {
    for (unsigned i = 0; i < api->count; i++) GT_PUBLISH(gt_routes[api->functions[i].op], choose(&api->functions[i]));
  }
}

static void forked(void) {
  gt_tracers_forked();
  gt_unlock();
}

static void start(void) {
  gt_recorder_start();
  gt_work_start();
  GT_EACH_API(api) gt_recorder_add(api);
  pthread_atfork(gt_lock, gt_unlock, forked);
  if (gt_settings.stacks) gt_stacks_start();
  gt_ranges_start();
  gt_pause_start();
}

void gt_start(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start);
}
