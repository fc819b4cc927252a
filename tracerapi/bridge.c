#include "bridge.h"

#include <dlfcn.h>
#include <unistd.h>

#include "_cgo_export.h"

const gputrace_api *go_api;

static gputrace_tool *own_tool;
static bool is_library;  // The agent loaded this code as a tool.
static pid_t owner;

const char *go_load(const char *path) {
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (!library) return dlerror();
  __typeof__(gputrace_get_api) *get_api = dlsym(library, "gputrace_get_api");
  if (!get_api) return NULL;
  const gputrace_api *api = get_api(GPUTRACE_ABI_VERSION);
  if (!api || api->size < sizeof *api) return "the installed gputrace is older than this package";
  go_api = api;
  return NULL;
}

gputrace_status go_tracer_create(uintptr_t user, gputrace_tracer *tracer) {
  gputrace_status status = go_api->tracer_create((void *)user, goReleaseTracer, tracer);
  return status == GPUTRACE_OK ? go_api->tracer_set_batch(*tracer, goRunTurns) : status;
}

gputrace_status go_tracer_set(gputrace_tracer tracer, const uint32_t *ops, size_t count, uintptr_t prolog,
                              uintptr_t epilog) {
  return go_api->tracer_set(tracer, ops, count, (gputrace_callback)prolog, (gputrace_callback)epilog);
}

static void deliver(const gputrace_record *first, size_t count, uint64_t dropped, void *user) {
  goDeliver((gputrace_record *)first, count, dropped, (uintptr_t)user);
}

gputrace_status go_buffer_create(gputrace_buffer_options options, const uint32_t *ops, uintptr_t user,
                                 gputrace_buffer *buffer) {
  options.deliver = deliver;
  options.user = (void *)user;
  options.ops = ops;
  return go_api->buffer_create(&options, buffer);
}

// A forked child has no Go runtime, but does start threads.
static void notice(const char *name, bool created, void *user) {
  if (getpid() == owner) goNoticeThread((char *)name, created, (uintptr_t)user);
}

gputrace_status go_on_thread_create(uintptr_t user) {
  owner = getpid();
  return go_api->on_thread_create(notice, (void *)user);
}

static bool initialize(const gputrace_api *api, gputrace_tool *tool) {
  (void)api, (void)tool;
  return goInitializeTools();
}

static void finalize(const gputrace_api *api, gputrace_tool *tool) {
  (void)api, (void)tool;
  goFinalizeTools();
}

// The Go runtime may still be starting. Nothing here calls into it.
static bool configure(const gputrace_api *api, gputrace_tool *tool) {
  if (api->size < sizeof *api) return false;
  tool->initialize = initialize;
  tool->finalize = finalize;
  own_tool = tool;
  go_api = api;
  return true;
}

GPUTRACE_CONFIGURE(api, tool) {
  is_library = true;
  return configure(api, tool);
}

gputrace_status go_force_configure(void) { return go_api->force_configure(configure); }

gputrace_status go_finalize(void) { return go_api->finalize(is_library ? own_tool : NULL); }

gputrace_state go_state(void) { return own_tool ? go_api->state(own_tool) : GPUTRACE_NOT_CONFIGURED; }
