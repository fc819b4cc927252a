#define _GNU_SOURCE
#include "common/agent/salvager.h"

#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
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
  for (int fd = 0; fd < 3; fd++) syscall(SYS_openat, AT_FDCWD, "/dev/null", O_RDWR);
  syscall(SYS_chdir, "/");
  return (int)syscall(SYS_execve, gt_settings.command, (char *[]){"gputrace", "salvage", buffers_path, NULL},
                      (char *[]){"GOMAXPROCS=1", NULL});
}

static int run_briefly(int (*run)(void *), void *argument) {
  static _Alignas(16) char stacks[2][STACK_BYTES];
  return clone(run, stacks[run == become_salvager] + STACK_BYTES, BORROWING, argument);
}

// It ends with no SIGCHLD, and leaves an orphan. It holds no pipe open while a slow file system loads the command.
static int be_parent(void *buffers_path) {
  close_all();
  return run_briefly(become_salvager, buffers_path) < 0;
}

static bool adopts_orphans(void) {
  int subreaper = 0;
  prctl(PR_GET_CHILD_SUBREAPER, &subreaper);
  return subreaper || getpid() == 1;
}

// Returns how many seccomp filters a task has, or -1. Before Linux 5.9 any number of them counts as 1.
static long count_filters(const char *status_path) {
  static char status[16 << 10];
  int fd = open(status_path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return -1;
  ssize_t size = read(fd, status, sizeof status - 1);
  close(fd);
  status[size < 0 ? 0 : size] = 0;
  const char *count = strstr(status, "\nSeccomp_filters:"), *mode = strstr(status, "\nSeccomp:");
  if (count) return atol(strchr(count, ':') + 1);
  return mode ? atol(strchr(mode, ':') + 1) != 0 : -1;
}

// A filter may kill the program for making a process. A container's, which pid 1 has too, allows that.
static bool is_sandboxed(void) {
  if (prctl(PR_GET_SECCOMP) <= 0) return false;
  long own = count_filters("/proc/thread-self/status");
  return own < 0 || own != count_filters("/proc/1/status");
}

void gt_salvager_start(const char *buffers_path) {
  struct utsname system;
  uname(&system);
  if (!*gt_settings.command || strcmp(system.nodename, gt_settings.launcher_host) == 0) return;
  if (is_sandboxed() || adopts_orphans()) return;
  int parent = run_briefly(be_parent, (void *)buffers_path);
  if (parent > 0) waitpid(parent, NULL, __WCLONE);
}
