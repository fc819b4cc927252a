// The two ways in which ROCr hands over its tables: to a library named in HSA_TOOLS_LIB and, from ROCm 6.1, through
// rocprofiler-register. It may use both in one start, the second first. It calls them under a lock of its own.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "common/agent/events.h"
#include "hsa/agent/operations.h"
#include "hsa/agent/tables.gen.h"
#include "hsa/agent/tables.h"
#include "hsa/agent/timing.h"

static bool loaded;                            // Between OnLoad and OnUnload.
static bool registered;                        // Between a registration and the OnLoad that may follow it.
static uint64_t latest_instance = UINT64_MAX;  // Each start of the runtime registers under a new number.

static void attach(const struct gt_hsa_root *root) {
  gt_attach(&gt_hsa_api, gt_hsa_operations, gt_hsa_operation_count);
  if (gt_hsa_wrap_tables(root, gt_device_watched() ? gt_hsa_timing_add_hooks : NULL)) gt_hsa_timing_start();
}

// It never fails, because ROCr 5.2 crashes at shut-down if a tool has.
GT_EXPORT bool OnLoad(const struct gt_hsa_root *root, uint64_t major, uint64_t failed_count,
                      const char *const *failed) {
  (void)major, (void)failed_count, (void)failed;
  // A start that was only registered ends with no word, and the ninth registration is refused.
  if (!loaded && (!registered || gt_hsa_tables_are_restored(root))) attach(root);
  loaded = true;
  registered = false;
  return true;
}

// The runtime restores its tables itself.
GT_EXPORT void OnUnload(void) {
  gt_hsa_timing_stop();
  loaded = false;
}

typedef int set_api_table(const char *name, uint64_t version, uint64_t instance, void **tables, uint64_t count);
GT_EXPORT set_api_table rocprofiler_set_api_table;

static bool is_set(const char *variable) { return getenv(variable) && *getenv(variable); }

static set_api_table *entry_point_of(const char *library) {
  void *handle = library && *library ? dlopen(library, RTLD_LAZY | RTLD_GLOBAL) : NULL;
  set_api_table *entry = handle ? (set_api_table *)dlsym(handle, "rocprofiler_set_api_table") : NULL;
  return entry == rocprofiler_set_api_table ? NULL : entry;
}

// rocprofiler-register calls one library only. Returns the one that it would have called without us.
static set_api_table *find_displaced(void) {
  set_api_table *entry = (set_api_table *)dlsym(RTLD_NEXT, "rocprofiler_set_api_table");
  if (!entry) entry = entry_point_of(getenv("ROCPROFILER_REGISTER_LIBRARY"));
  if (entry || !(dlsym(RTLD_DEFAULT, "rocprofiler_configure") || is_set("ROCP_TOOL_LIBRARIES"))) return entry;
  entry = entry_point_of("librocprofiler-sdk.so");
  if (!entry)
    gt_note("a rocprofiler tool is present, but librocprofiler-sdk.so cannot be loaded, so it is not started");
  return entry;
}

int rocprofiler_set_api_table(const char *name, uint64_t version, uint64_t instance, void **tables, uint64_t count) {
  set_api_table *displaced = find_displaced();
  int status = displaced ? displaced(name, version, instance, tables, count) : 0;
  if (strcmp(name, "hsa") != 0 || !count) return status;
  if (!loaded && instance != latest_instance) {
    latest_instance = instance;
    registered = true;
    attach(tables[0]);
  }
  // Success would make the runtime skip the user's other tools, listed or linked, unless it is told not to.
  const char *keeps_tools = getenv("HSA_TOOLS_ROCPROFILER_V1_TOOLS");
  return displaced || (keeps_tools && strcmp(keeps_tools, "1") == 0) ? status : 1;
}
