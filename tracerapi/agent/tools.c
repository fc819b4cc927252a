#define _GNU_SOURCE
#include "tracerapi/agent/tools.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/agent/events.h"
#include "common/agent/settings.h"
#include "tracerapi/agent/backend.h"
#include "tracerapi/agent/buffers.h"
#include "tracerapi/agent/inject.h"

static struct tool {
  gputrace_tool public;
  _Atomic gputrace_state state;
} tools[64];
static _Atomic uint32_t tool_count;
static _Atomic gputrace_state all_state;
static _Atomic bool present, loaded;
static pid_t owner;

bool gt_tools_present(void) { return present; }

void gt_tools_note_presence(void) { present = true; }

static const gputrace_api *api(void) { return gputrace_get_api(GPUTRACE_ABI_VERSION); }

// A tool may have finalized itself during the step that has just ended.
static void advance(_Atomic gputrace_state *state, gputrace_state from, gputrace_state to) {
  atomic_compare_exchange_strong(state, &from, to);
}

static void configure_tool(gputrace_configure_fn configure, const char *name) {
  if (tool_count == GT_LENGTH(tools)) {
    gt_note("tool %s is not loaded: there are too many", name);
    return;
  }
  struct tool *tool = &tools[tool_count];
  tool->public = (gputrace_tool){.index = tool_count, .name = name};
  tool_count++;
  advance(&tool->state, GPUTRACE_NOT_CONFIGURED,
          configure(api(), &tool->public) ? GPUTRACE_CONFIGURED : GPUTRACE_FINALIZED);
}

static void configure_library(const char *path) {
  static void *libraries[GT_LENGTH(tools) + 1];
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (!library) {
    const char *cause = dlerror();
    if (gt_settings.recording) gt_warn("cannot load tool %s", cause);  // A note would wait for the report.
    gt_note("cannot load tool %s", cause);
    return;
  }
  for (uint32_t i = 0; i < tool_count; i++) {
    if (libraries[i] == library) return;
  }
  gputrace_configure_fn configure = (gputrace_configure_fn)dlsym(library, "gputrace_configure");
  if (!configure || !dlsym(library, "gputrace_tool_abi_1")) {
    gt_note("%s is not a tool for ABI %d of gputrace", path, GPUTRACE_ABI_VERSION);
    return;
  }
  libraries[tool_count] = library;
  configure_tool(configure, path);
}

static gputrace_status finalize_all(void) {
  gputrace_status status = gt_buffers_flush_all();
  if (status != GPUTRACE_OK || getpid() != owner) return status;
  for (uint32_t i = tool_count; i-- > 0;) gt_tools_finalize(&tools[i].public);
  advance(&all_state, GPUTRACE_INITIALIZED, GPUTRACE_FINALIZED);
  return GPUTRACE_OK;
}

static void at_exit(void) {
  if (getpid() == owner) finalize_all();
}

static void load(gputrace_configure_fn extra) {
  owner = getpid();
  const char *list = gt_settings.left_out ? NULL : secure_getenv("GPUTRACE_TOOLS");
  char *paths = list ? strdup(list) : NULL;  // Tools keep their part of it as their name.
  for (char *path; (path = strsep(&paths, ":"));) {
    if (*path) configure_library(path);
  }
  if (extra) configure_tool(extra, "");
  const char *rules = gt_settings.left_out ? NULL : secure_getenv("GPUTRACE_INJECT");
  if (rules && *rules) configure_tool(gt_inject_configure, "");
  all_state = GPUTRACE_CONFIGURED;
  for (struct tool *tool = tools; tool < tools + tool_count; tool++) {
    if (tool->state != GPUTRACE_CONFIGURED) continue;
    bool works = !tool->public.initialize || tool->public.initialize(api(), &tool->public);
    advance(&tool->state, GPUTRACE_CONFIGURED, works ? GPUTRACE_INITIALIZED : GPUTRACE_FINALIZED);
  }
  all_state = GPUTRACE_INITIALIZED;
  // Being registered now, this runs before the tools' own static destructors. With no tool, the program may yet
  // make a buffer.
  atexit(at_exit);
}

gputrace_status gt_tools_force_configure(gputrace_configure_fn configure) {
  static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  if (all_state >= GPUTRACE_INITIALIZED) return GPUTRACE_TOO_LATE;
  int saved = errno;
  pthread_mutex_lock(&lock);
  bool first = !atomic_exchange(&loaded, true);
  if (first) load(configure);
  pthread_mutex_unlock(&lock);
  errno = saved;
  return first ? GPUTRACE_OK : GPUTRACE_TOO_LATE;
}

void gt_tools_load(void) { gt_tools_force_configure(NULL); }

static struct tool *find(const gputrace_tool *public) {
  for (struct tool *tool = tools; tool < tools + tool_count; tool++) {
    if (&tool->public == public) return tool;
  }
  return NULL;
}

gputrace_state gt_tools_state(const gputrace_tool *public) {
  if (!public) return all_state;
  struct tool *tool = find(public);
  return tool ? tool->state : GPUTRACE_NOT_CONFIGURED;
}

gputrace_status gt_tools_finalize(gputrace_tool *public) {
  if (!public) return finalize_all();
  struct tool *tool = find(public);
  if (!tool) return GPUTRACE_INVALID_ARGUMENT;
  if (tool->state == GPUTRACE_FINALIZED) return GPUTRACE_OK;
  gputrace_status status = gt_buffers_flush_all();
  if (status == GPUTRACE_IN_CALLBACK) return status;
  if (atomic_exchange(&tool->state, GPUTRACE_FINALIZED) != GPUTRACE_FINALIZED && public->finalize) {
    bool muted = gt_mute(true);
    public->finalize(api(), public);
    gt_mute(muted);
  }
  return GPUTRACE_OK;
}
