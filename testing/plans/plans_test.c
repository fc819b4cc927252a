// Tracers of three kinds come and go in any number while threads call, and the first needs little address space. It is
// linked with the core's sources, and takes the place of a runtime.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "hsa/agent/tables.gen.h"

#define EXPECT(condition) ((condition) ? (void)0 : (fprintf(stderr, "expected %s\n", #condition), _exit(1)))
#define OK(call) EXPECT((call) == GPUTRACE_OK)

enum { MOST = GPUTRACE_MAX_TRACERS, CHANGES = 512, CALLERS = 2 };

static const uint32_t op = GPUTRACE_hsa_signal_load_relaxed;
static const gputrace_api *api;
static gt_code slot;
static _Atomic bool stop;

// The enabled tracers, in order.
static gputrace_tracer tracers[MOST];
static void *users[MOST];
static size_t enabled;

static _Thread_local struct {
  void *users[MOST];
  size_t count;
} prologs, epilogs;

static uint64_t driver(uint64_t handle) { return handle; }

static void prolog(gputrace_call *call, void *user, uint64_t *carried) {
  EXPECT(*carried == 0 && prologs.count < MOST);
  *carried = call->correlation + (uintptr_t)user;
  prologs.users[prologs.count++] = user;
}

static void epilog(gputrace_call *call, void *user, uint64_t *carried) {
  EXPECT(*carried == call->correlation + (uintptr_t)user && epilogs.count < prologs.count);
  epilogs.users[epilogs.count++] = user;
}

static void run_kind(uintptr_t kind, gputrace_call *call, gputrace_turn *turns, size_t count, bool after) {
  for (gputrace_turn *turn = turns; turn < turns + count; turn++) {
    EXPECT((uintptr_t)turn->user % 3 == kind && turn->op == op && *(uint64_t *)turn->params == 7);
    gputrace_callback callback = after ? turn->epilog : turn->prolog;
    if (callback) callback(call, turn->user, &turn->slot);
  }
}

static void run_1(gputrace_call *c, gputrace_turn *turns, size_t n, bool after) { run_kind(1, c, turns, n, after); }

static void run_2(gputrace_call *c, gputrace_turn *turns, size_t n, bool after) { run_kind(2, c, turns, n, after); }

static void call(void) {
  prologs.count = epilogs.count = 0;
  EXPECT(((uint64_t (*)(uint64_t))slot)(7) == 7);
}

static void *keep_calling(void *unused) {
  while (!stop) call();
  return unused;
}

static void expect_all_in_order(void) {
  call();
  EXPECT(prologs.count == enabled && memcmp(prologs.users, users, enabled * sizeof *users) == 0);
  EXPECT(epilogs.count == enabled && memcmp(epilogs.users, users, enabled * sizeof *users) == 0);
}

static void add(uintptr_t kind) {
  static uintptr_t serial;
  gputrace_tracer *tracer = &tracers[enabled];
  OK(api->tracer_create(users[enabled++] = (void *)(++serial * 3 + kind), NULL, tracer));
  if (kind) OK(api->tracer_set_batch(*tracer, kind == 1 ? run_1 : run_2));
  for (uint32_t any = 0; any < GT_OPS; any++)
    api->tracer_set(*tracer, &any, 1, prolog, epilog);  // It refuses unknown ones.
  OK(api->tracer_enable(*tracer));
}

static void take_out(size_t i) {
  OK(api->tracer_close(tracers[i]));
  enabled--;
  memmove(&tracers[i], &tracers[i + 1], (enabled - i) * sizeof *tracers);
  memmove(&users[i], &users[i + 1], (enabled - i) * sizeof *users);
}

static void add_with_little_address_space(void) {
  const rlim_t spare_bytes = 4 << 20;
  unsigned long pages;
  struct rlimit limit;
  FILE *sizes = fopen("/proc/self/statm", "r");
  EXPECT(sizes && fscanf(sizes, "%lu", &pages) == 1 && fclose(sizes) == 0 && getrlimit(RLIMIT_AS, &limit) == 0);
  EXPECT(setrlimit(RLIMIT_AS, &(struct rlimit){pages * (rlim_t)getpagesize() + spare_bytes, limit.rlim_max}) == 0);
  add(0);
  EXPECT(setrlimit(RLIMIT_AS, &limit) == 0);
}

int main(void) {
  api = gputrace_get_api(GPUTRACE_ABI_VERSION);
  gt_attach(&gt_hsa_api, NULL, 0);
  slot = (gt_code)driver;
  gt_swap(op, &slot);
  add_with_little_address_space();

  pthread_t callers[CALLERS];
  for (int i = 0; i < CALLERS; i++) EXPECT(pthread_create(&callers[i], NULL, keep_calling, NULL) == 0);
  // Their number rises to the limit and falls to none, in turn with one kind and with all.
  for (unsigned change = 0, seed = 1, wave = 0; change < CHANGES; change++) {
    if (enabled == (wave % 2 ? 0 : MOST)) wave++;
    if (wave % 2) {
      take_out((size_t)rand_r(&seed) % enabled);
    } else {
      add(wave % 4 ? 1 : (uintptr_t)rand_r(&seed) % 3);
    }
    expect_all_in_order();
  }
  stop = true;
  for (int i = 0; i < CALLERS; i++) pthread_join(callers[i], NULL);
}
