// Programs that make processes and threads, or change their own.
#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/filter.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "testing/robustness/programs/cases.h"

static void become_worker(void) {
  execl(self, self, "works", (char *)NULL);
  _exit(127);
}

CASE(works) {
  gpu_start();
  make_calls(*argument ? strtoull(argument, NULL, 10) : 1000);
  run_kernels(3);
  return 0;
}

CASE(works_and_then_polls) {
  gpu_start();
  run_kernels(3);
  usleep(400000);  // Another thread may have collected their times, and its records are written only now and then.
  make_calls(strtoull(argument, NULL, 10));
  return 0;
}

// A child can still poll, but neither runtime lets it use its parent's device.
CASE(forks_while_threads_call) {
  gpu_start();
  start_callers(3);
  for (int i = 0; i < 20; i++) {
    pid_t child = fork();
    if (child == 0) {
      if (i % 4) make_calls(3000);
      _exit(0);
    }
    run_kernels(1);
    reap(child);
  }
  stop_callers();
  return 0;
}

CASE(forks_and_both_exit) {
  gpu_start();
  pid_t child = fork();
  make_calls(3000);
  if (child == 0) exit(0);
  reap(child);
  run_kernels(1);
  return 0;
}

CASE(starts_programs_while_threads_call) {
  gpu_start();
  start_callers(2);
  pid_t child = fork();
  if (child == 0) become_worker();
  reap(child);
  if ((child = vfork()) == 0) become_worker();
  reap(child);
  MUST(posix_spawn(&child, self, NULL, NULL, (char *[]){self, "works", NULL}, environ) == 0);
  reap(child);
  stop_callers();
  return 0;
}

CASE(execs) {
  gpu_start();
  make_calls(1000);
  become_worker();
  return 1;
}

// The daemon works only when the test says so, after the command has returned.
CASE(leaves_a_daemon) {
  bool inherits = *argument;
  if (inherits) gpu_start();
  MUST(daemon(0, 1) == 0);
  alarm(120);  // The test cannot reach it by its group.
  await_go();
  if (!inherits) gpu_start();
  make_calls(1000);
  say("done");
  _exit(0);
}

static void *call_thrice(void *unused) {
  make_calls(3);
  return unused;
}

CASE(makes_many_threads) {
  gpu_start();
  for (int i = 0; i < 10000; i += 8) {
    pthread_t threads[8];
    for (int j = 0; j < 8; j++) threads[j] = start_thread(call_thrice);
    for (int j = 0; j < 8; j++) pthread_join(threads[j], NULL);
  }
  return 0;
}

static _Atomic int alarms;

static void call_in_handler(int number) {
  (void)number;
  make_calls(1);
  alarms++;
}

CASE(calls_in_a_signal_handler) {
  sigset_t timer;
  sigemptyset(&timer);
  sigaddset(&timer, SIGALRM);
  sigprocmask(SIG_BLOCK, &timer, NULL);  // For the runtime's threads.
  gpu_start();
  signal(SIGALRM, call_in_handler);
  sigprocmask(SIG_UNBLOCK, &timer, NULL);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
  while (alarms < 300) make_calls(100);
  sigprocmask(SIG_BLOCK, &timer, NULL);
  return 0;
}

// It must find none, and no other process may keep its pipe open.
CASE(looks_for_children) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  sigprocmask(SIG_BLOCK, &signals, NULL);
  int ends[2];
  MUST(pipe(ends) == 0);
  gpu_start();
  close(ends[1]);
  MUST(read(ends[0], &(char){0}, 1) == 0);
  MUST(waitpid(-1, NULL, WNOHANG | __WALL) == -1);
  sigpending(&signals);
  return sigismember(&signals, SIGCHLD);
}

// As a sandbox does, it has the kernel kill it if it makes any process. It may make threads.
CASE(forbids_new_processes) {
  enum { NUMBER_AT = 0, FLAGS_AT = 16, FILTER_MODE = 2, SET_NO_NEW_PRIVS = 38 };
  const uint32_t kill_process = 0x80000000, allow = 0x7fff0000;
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, NUMBER_AT), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 0, 3),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, FLAGS_AT),  BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, CLONE_THREAD, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, kill_process),       BPF_STMT(BPF_RET | BPF_K, allow),
  };
  struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
  MUST(prctl(SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, FILTER_MODE, &filter) == 0);
  gpu_start();
  run_kernels(1);
  return 0;
}

// A thread of the agent's that had the signal unblocked would die of it.
CASE(waits_for_a_signal) {
  sigset_t wanted;
  sigemptyset(&wanted);
  sigaddset(&wanted, SIGUSR1);
  sigprocmask(SIG_BLOCK, &wanted, NULL);
  gpu_start();
  kill(getpid(), SIGUSR1);
  usleep(20000);
  int got;
  return sigwait(&wanted, &got);
}

// Then it takes the numbers for a file of its own, which must stay empty.
CASE(closes_all_descriptors) {
  enum { MOST = 128 };
  gpu_start();
  usleep(50000);
  for (int fd = 3; fd < 1024; fd++) close(fd);
  int own = fileno(tmpfile());
  for (int fd = own + 1; fd < MOST; fd++) MUST(dup2(own, fd) == fd);
  start_callers(2);
  make_calls(100000);
  stop_callers();
  struct stat status;
  for (int fd = own; fd < MOST; fd++) MUST(fstat(fd, &status) == 0 && status.st_size == 0);
  return 0;
}

CASE(changes_directory) {
  MUST(chdir("/") == 0);
  gpu_start();
  MUST(chdir("/proc") == 0);
  make_calls(30000);
  return 0;
}

CASE(overwrites_its_environment) {
  gpu_start();
  clearenv();
  make_calls(30000);
  run_kernels(1);
  return 0;
}

// It names the argument as the only tool, or none, for itself and for a child.
CASE(overwrites_the_tool_list) {
  MUST((*argument ? setenv("HSA_TOOLS_LIB", argument, true) : unsetenv("HSA_TOOLS_LIB")) == 0);
  pid_t child = fork();
  if (child == 0) become_worker();
  reap(child);
  gpu_start();
  run_kernels(1);
  say("tools: %s", getenv("HSA_TOOLS_LIB") ?: "none");
  return 0;
}
