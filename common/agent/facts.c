#define _GNU_SOURCE
#include "common/agent/facts.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "common/agent/clock.h"
#include "common/agent/settings.h"

// The only variables whose values go into a trace. docs/guarantees.md lists them, and common/trace/job.go reads them.
static const char *const job_variables[] = {
    "RANK",
    "WORLD_SIZE",
    "TORCHELASTIC_RUN_ID",
    "OMPI_COMM_WORLD_RANK",
    "OMPI_COMM_WORLD_SIZE",
    "PALS_RANKID",
    "PALS_APID",
    "PMI_RANK",
    "PMI_SIZE",
    "PMI_JOBID",
    "PMIX_RANK",
    "PMIX_NAMESPACE",
    "SLURM_PROCID",
    "SLURM_NTASKS",
    "SLURM_JOB_ID",
    "SLURM_STEP_ID",
    "SLURM_PTY_PORT",
    "GPUTRACE_RANKS",
};

// Steps that are started from the shell of `srun --pty` inherit its SLURM_PTY_PORT, but not its terminal.
static const char *job_variable(const char *name) {
  const char *value = getenv(name);
  if (!value || !*value) return NULL;
  if (strcmp(name, "SLURM_PTY_PORT") != 0) return value;
  int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (terminal < 0) return NULL;
  close(terminal);
  return value;
}

static bool is_slurm_shell(const char *step) {
  const uint64_t first_special_step = 0xfffffff0;
  char *end;
  return strtoull(step, &end, 10) >= first_special_step || *end || job_variable("SLURM_PTY_PORT");
}

struct facts {
  char *at, *end;
};

// A fact that does not fit is left out.
__attribute__((format(printf, 3, 4))) static void add(struct facts *facts, const char *key, const char *format, ...) {
  if (strlen(key) + 1 >= (size_t)(facts->end - facts->at)) return;
  char *value = stpcpy(facts->at, key) + 1;
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(value, (size_t)(facts->end - value), format, arguments);
  va_end(arguments);
  if (length >= 0 && length < facts->end - value) facts->at = value + length + 1;
}

size_t gt_facts_write(char text[GT_FACTS_BYTES], uint64_t id, const char *buffers_path) {
  struct utsname system;
  uname(&system);
  char boot[64] = "";
  int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
  if (fd >= 0 && read(fd, boot, 36) < 0) boot[0] = 0;
  if (fd >= 0) close(fd);

  // Hosts are aligned by this pair, so the thread must not have been put aside between the two readings.
  uint64_t monotonic_ns = 0, realtime_ns = 0, narrowest = UINT64_MAX;
  for (int attempt = 0; attempt < 3; attempt++) {
    struct timespec wall;
    uint64_t before = gt_monotonic_ns();
    clock_gettime(CLOCK_REALTIME, &wall);
    uint64_t width = gt_monotonic_ns() - before;
    if (width < narrowest) {
      narrowest = width;
      monotonic_ns = before + width / 2;
      realtime_ns = (uint64_t)wall.tv_sec * 1000000000 + (uint64_t)wall.tv_nsec;
    }
  }

  struct facts facts = {text, text + GT_FACTS_BYTES};
  add(&facts, "host", "%s", system.nodename);
  add(&facts, "boot", "%s", boot);
  add(&facts, "pid", "%d", getpid());
  add(&facts, "ppid", "%d", getppid());
  add(&facts, "program", "%.*s", PATH_MAX, program_invocation_name);
  add(&facts, "clock", "%s", gt_clock_is_counter ? "counter" : "monotonic");
  add(&facts, "monotonic_ns", "%" PRIu64, monotonic_ns);
  add(&facts, "realtime_ns", "%" PRIu64, realtime_ns);
  add(&facts, "id", "%" PRIu64, id);
  add(&facts, "buffers", "%s", buffers_path);
  for (size_t i = 0; i < GT_LENGTH(job_variables); i++) {
    const char *value = job_variable(job_variables[i]);
    if (value) add(&facts, job_variables[i], "%s", value);
  }
  return (size_t)(facts.at - text);
}

bool gt_rank_is_left_out(void) {
  // The part of common/trace/job.go that cannot wait for the reader: a rank may start with no launcher of ours.
  static const struct {
    const char *rank, *needs;
  } launchers[] = {
      {"RANK", "WORLD_SIZE"},          {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
      {"PALS_RANKID", "PALS_APID"},    {"PMI_RANK", "PMI_RANK"},
      {"PMIX_RANK", "PMIX_NAMESPACE"}, {"SLURM_PROCID", "SLURM_STEP_ID"},
  };
  for (size_t i = 0; i < GT_LENGTH(launchers); i++) {
    const char *text = job_variable(launchers[i].rank), *needed = job_variable(launchers[i].needs);
    if (!text || !needed) continue;
    char *end;
    long long rank = strtoll(text, &end, 10);
    if (*end || rank < 0) continue;
    if (strcmp(launchers[i].rank, "SLURM_PROCID") == 0 && is_slurm_shell(needed)) break;
    return !gt_listed("GPUTRACE_RANKS", (uint64_t)rank, true);
  }
  return false;
}
