#define _GNU_SOURCE
#include "common/agent/salvager.h"

#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/agent/settings.h"

// Both children borrow this thread's memory while it waits. A fork would copy a large program's page tables.
enum { BORROWING = CLONE_VM | CLONE_VFORK, STACK_BYTES = 16 << 10 };

static void close_all(void) {
  enum { CLOSE_RANGE = 436, MOST_DESCRIPTORS = 1 << 20 };
  struct rlimit limit;
  if (syscall(CLOSE_RANGE, 0, ~0u, 0) == 0 || getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  for (rlim_t fd = 0; fd < limit.rlim_cur && fd < MOST_DESCRIPTORS; fd++) syscall(SYS_close, fd);
}

static int become_salvager(void *buffers_path) {
  setsid();  // Launchers kill a rank's whole group.
  close_all();
  for (int fd = 0; fd < 3; fd++) syscall(SYS_openat, AT_FDCWD, "/dev/null", O_RDWR);
  syscall(SYS_chdir, "/");
  return (int)syscall(SYS_execve, gt_settings.command, (char *[]){"gputrace", "salvage", buffers_path, NULL},
                      (char *[]){"GOMAXPROCS=1", NULL});
}

static int run_briefly(int (*run)(void *), void *argument) {
  static _Alignas(16) char stacks[2][STACK_BYTES];
  return clone(run, stacks[run == become_salvager] + STACK_BYTES, BORROWING, argument);
}

// It ends at once, with no SIGCHLD, and leaves an orphan.
static int be_parent(void *buffers_path) { return run_briefly(become_salvager, buffers_path) < 0; }

static bool adopts_orphans(void) {
  int subreaper = 0;
  prctl(PR_GET_CHILD_SUBREAPER, &subreaper);
  return subreaper || getpid() == 1;
}

void gt_salvager_start(const char *buffers_path) {
  struct utsname system;
  uname(&system);
  if (!*gt_settings.command || strcmp(system.nodename, gt_settings.launcher_host) == 0 || adopts_orphans()) return;
  int parent = run_briefly(be_parent, (void *)buffers_path);
  if (parent > 0) waitpid(parent, NULL, __WCLONE);
}
