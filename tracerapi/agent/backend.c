#include "tracerapi/agent/backend.h"

#include "common/agent/recorder.h"
#include "common/agent/settings.h"
#include "common/agent/thread.h"
#include "tracerapi/agent/dispatch.h"
#include "tracerapi/agent/pause.h"
#include "tracerapi/agent/routes.h"
#include "tracerapi/agent/tools.h"

_Atomic gt_code gt_real[GT_OPS];

static gt_code hooks[GT_OPS];
static _Atomic gt_code timing_hooks[GT_OPS];
static _Atomic bool timing_began;
static bool attached[GT_OPS];  // By a runtime's first op.

void gt_attach(const struct gt_api *api, const struct gt_operation *operations, size_t count) {
  gt_start();
  gt_tools_load();
  gt_lock();
  bool first = !attached[api->functions[0].op];
  if (first) {
    attached[api->functions[0].op] = true;
    for (size_t i = 0; i < count; i++) gt_operation_of[operations[i].function] = &operations[i];
    for (unsigned i = 0; i < api->count; i++) {
      unsigned op = api->functions[i].op;
      gt_recorded[op] = gt_settings.recording && !gt_settings.skipped[op];
    }
    gt_routes_update();
  }
  gt_unlock();
  if (!first || !gt_settings.recording) return;
  gt_writer_describe(api);
  gt_pause_attach();
}

void gt_hook(unsigned op, gt_code hook) { hooks[op] = hook; }

void gt_hook_for_timing(unsigned op, gt_code hook) { timing_hooks[op] = hook; }

static void link_timing_hook(unsigned op) {
  if (timing_began && timing_hooks[op] && gt_real[op]) gt_next[op] = timing_hooks[op];
}

void gt_timing_begins(void) {
  timing_began = true;
  for (unsigned op = 0; op < GT_OPS; op++) link_timing_hook(op);
}

void gt_swap(unsigned op, gt_code *slot) {
  gt_code wrapper = gt_function_by_op(op)->wrapper;
  if (!*slot || *slot == wrapper) return;
  gt_real[op] = *slot;
  gt_next[op] = hooks[op] ? hooks[op] : *slot;
  link_timing_hook(op);
  __atomic_store_n(slot, wrapper, __ATOMIC_RELEASE);
}

uint64_t gt_correlation(void) {
  struct gt_thread *thread = gt_current_thread;
  return thread ? thread->correlation : 0;
}

bool gt_mute(bool muted) {
  struct gt_thread *thread = gt_thread();
  if (!thread) return false;
  bool before = thread->tracing.muted;
  thread->tracing.muted = muted;
  return before;
}
