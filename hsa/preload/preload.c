// An LD_PRELOAD library that keeps the agent among the HSA runtime's tools when a program overwrites their list. Only
// the runtime gets other answers from getenv; the environment stays as the program left it.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

static const char agent_file[] = "/libgputrace.so";

static __typeof__(getenv) *_Atomic next;

// Not on first use: allocators and sanitizers call getenv as they start, and dlsym may allocate.
__attribute__((constructor)) static void find_next(void) { next = dlsym(RTLD_NEXT, "getenv"); }

static char *look_up(const char *name) {
  __typeof__(getenv) *real = next;
  if (real) return real(name);
  for (char **entry = environ; entry && *entry && *name; entry++) {
    size_t i = 0;
    while (name[i] && name[i] == (*entry)[i]) i++;
    if (!name[i] && (*entry)[i] == '=') return *entry + i + 1;
  }
  return NULL;
}

// A sanitizer's strcmp does not work before the sanitizer has started.
static bool is(const char *name, const char *wanted) {
  while (*wanted && *name == *wanted) name++, wanted++;
  return *name == *wanted;
}

// Python wheels add a hash to the file's name.
static bool is_in_runtime(const void *address) {
  Dl_info info;
  return dladdr(address, &info) && strncmp(basename(info.dli_fname), "libhsa-runtime", strlen("libhsa-runtime")) == 0;
}

// The runtime copies the answer at once, and asks under its own lock.
static char *with_agent(char *tools, const char *folder) {
  static char *list;
  if (tools && strstr(tools, agent_file)) return tools;
  char *end = realloc(list, (tools ? strlen(tools) : 0) + 1 + 2 * strlen(folder) + sizeof agent_file);
  if (!end) return tools;
  list = end;
  if (tools && *tools) end = stpcpy(stpcpy(end, tools), " ");
  for (; *folder; *end++ = *folder++) {
    if (strchr("\\\" ", *folder)) *end++ = '\\';
  }
  strcpy(end, agent_file);
  return list;
}

__attribute__((visibility("default"))) char *getenv(const char *name) {
  bool is_list = is(name, "HSA_TOOLS_LIB");
  if (!is_list && !is(name, "HSA_TOOLS_ROCPROFILER_V1_TOOLS")) return look_up(name);
  int saved = errno;
  char *value = look_up(name);
  const char *folder = getauxval(AT_SECURE) ? NULL : look_up("GPUTRACE_AGENT_DIR");
  if (folder && *folder && is_in_runtime(__builtin_return_address(0)))
    value = is_list ? with_agent(value, folder) : "1";
  errno = saved;
  return value;
}
