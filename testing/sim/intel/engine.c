#define _GNU_SOURCE
#include "testing/sim/intel/engine.h"

#include <pthread.h>
#include <sched.h>
#include <time.h>

#include "testing/sim/device/thread.h"

#define NEVER UINT64_MAX
#define BILLION UINT64_C(1000000000)

enum {
  MAX_OVERLAP = 4,
  STREAM_CAPACITY = 4096,
  SPIN_NS = 100000,        // A sleep is too coarse for a shorter wait.
  THREAD_NAP_NS = 500000,  // The thread's least sleep, which keeps it out of the program's way.
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t waiters_wake, thread_wake;
static stream *busy_streams;
static uint64_t simulated_ns;  // Everything up to here has happened.
static uint64_t thread_wakes_ns = NEVER;
static bool thread_started, finalized;

// The next thing to happen: a running job ends or, with none given, the first waiting job starts.
typedef struct {
  uint64_t at_ns;
  stream *stream;
  job **ending;
} happening;

static bool may_start(const stream *s) {
  const job *j = s->first_waiting;
  if (!j || job_is_blocked(j)) {
    return false;
  }
  return !s->running ||
         (s->running_count < MAX_OVERLAP && !j->ordered && !j->command->barrier && !s->running->command->barrier);
}

static happening next_happening(void) {
  happening next = {.at_ns = NEVER};
  for (stream *s = busy_streams; s; s = s->next_busy) {
    for (job **j = &s->running; *j; j = &(*j)->next) {
      if ((*j)->end_ns < next.at_ns) {
        next = (happening){(*j)->end_ns, s, j};
      }
    }
    if (may_start(s)) {
      uint64_t ready_ns = s->first_waiting->ready_ns;
      uint64_t at_ns = ready_ns > simulated_ns ? ready_ns : simulated_ns;
      if (at_ns < next.at_ns) {
        next = (happening){at_ns, s, NULL};
      }
    }
  }
  return next;
}

static void start_first(stream *s) {
  job *j = s->first_waiting;
  s->first_waiting = j->next;
  s->waiting_count--;
  j->next = s->running;
  s->running = j;
  s->running_count++;
  job_start(j, simulated_ns);
}

static void end_running(stream *s, job **link) {
  job *j = *link;
  *link = j->next;
  s->running_count--;
  job_finish(j);
  if (stream_is_idle(s)) {
    stream **at = &busy_streams;
    while (*at != s) {
      at = &(*at)->next_busy;
    }
    *at = s->next_busy;
  }
}

// Catches up with the host's clock, and returns when the next thing will happen.
static uint64_t advance(void) {
  uint64_t now_ns = sim_host_ns();
  happening next;
  while ((next = next_happening()).at_ns <= now_ns) {
    simulated_ns = next.at_ns;
    if (next.ending) {
      end_running(next.stream, next.ending);
    } else {
      start_first(next.stream);
    }
  }
  simulated_ns = now_ns;
  return next.at_ns;
}

static void sleep_until(pthread_cond_t *wake, uint64_t ns) {
  if (ns == NEVER) {
    pthread_cond_wait(wake, &lock);
  } else {
    struct timespec until = {.tv_sec = ns / BILLION, .tv_nsec = ns % BILLION};
    pthread_cond_timedwait(wake, &lock, &until);
  }
}

static void *keep_time(UNUSED void *argument) {
  pthread_mutex_lock(&lock);
  while (!finalized) {
    uint64_t next_ns = advance(), earliest_ns = simulated_ns + THREAD_NAP_NS;
    thread_wakes_ns = next_ns > earliest_ns ? next_ns : earliest_ns;
    sleep_until(&thread_wake, thread_wakes_ns);
  }
  pthread_mutex_unlock(&lock);
  return NULL;
}

static void create_conditions(void) {
  pthread_condattr_t monotonic;
  pthread_condattr_init(&monotonic);
  pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
  pthread_cond_init(&waiters_wake, &monotonic);
  pthread_cond_init(&thread_wake, &monotonic);
}

static void before_fork(void) { pthread_mutex_lock(&lock); }
static void in_parent(void) { pthread_mutex_unlock(&lock); }

// The parent's work does not run a second time in a child.
static void in_child(void) {
  create_conditions();
  busy_streams = NULL;
  thread_started = false;
  pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void initialize(void) {
  create_conditions();
  pthread_atfork(before_fork, in_parent, in_child);
}

// A real driver is gone after its destructor, and a call into it would crash.
__attribute__((destructor)) static void finalize(void) {
  ENGINE_LOCKED;
  finalized = true;
}

bool engine_lock(void) {
  pthread_mutex_lock(&lock);
  if (finalized) {
    sim_ledger_misuse(RUNTIME, "a call after the driver's destructor");
  }
  advance();
  return true;
}

void engine_unlock(const bool *locked) {
  if (*locked) {
    pthread_mutex_unlock(&lock);
  }
}

void engine_notify(void) {
  pthread_cond_broadcast(&waiters_wake);
  uint64_t next_ns = next_happening().at_ns;
  if (next_ns == NEVER) {
    return;
  }
  if (!thread_started) {
    sim_start_thread(keep_time);
    thread_started = true;
  } else if (next_ns + 2 * THREAD_NAP_NS < thread_wakes_ns) {
    thread_wakes_ns = next_ns;
    pthread_cond_signal(&thread_wake);
  }
}

ze_result_t engine_wait(bool (*done)(const void *subject), const void *subject, uint64_t timeout_ns) {
  uint64_t deadline_ns = timeout_ns > NEVER - simulated_ns ? NEVER : simulated_ns + timeout_ns;
  while (!done(subject)) {
    if (simulated_ns >= deadline_ns) {
      return ZE_RESULT_NOT_READY;
    }
    uint64_t next_ns = next_happening().at_ns;
    uint64_t until_ns = next_ns < deadline_ns ? next_ns : deadline_ns;
    if (until_ns > simulated_ns + SPIN_NS) {
      sleep_until(&waiters_wake, until_ns == NEVER ? NEVER : until_ns - SPIN_NS);
    } else {
      pthread_mutex_unlock(&lock);
      sched_yield();
      pthread_mutex_lock(&lock);
    }
    advance();
  }
  return ZE_RESULT_SUCCESS;
}

stream stream_create(ze_device_handle_t device, ze_command_queue_mode_t mode) {
  static uint64_t last_id;
  return (stream){.device = device, .id = ++last_id, .synchronous = mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS};
}

bool stream_is_idle(const stream *s) { return !s->first_waiting && !s->running; }

job *stream_push(stream *s, command *c, bool ordered) {
  job *j = job_create(c, s->device, s->id);
  j->ordered = ordered;
  if (stream_is_idle(s)) {
    s->next_busy = busy_streams;
    busy_streams = s;
  }
  *(s->first_waiting ? &s->last_waiting->next : &s->first_waiting) = j;
  s->last_waiting = j;
  s->waiting_count++;
  return j;
}

static bool has_room(const void *subject) {
  const stream *s = subject;
  return s->waiting_count < STREAM_CAPACITY || (!s->running && !may_start(s));
}

void stream_flush(stream *s) {
  engine_notify();
  if (s->synchronous) {
    engine_wait_for_stream(s, NEVER);
  } else {
    engine_wait(has_room, s, NEVER);
  }
}

static bool is_idle(const void *s) { return stream_is_idle(s); }

ze_result_t engine_wait_for_stream(const stream *s, uint64_t timeout_ns) { return engine_wait(is_idle, s, timeout_ns); }

static bool device_is_idle(const void *device) {
  for (const stream *s = busy_streams; s; s = s->next_busy) {
    if (s->device == device || s->device->root == device) {
      return false;
    }
  }
  return true;
}

ze_result_t engine_wait_for_device(ze_device_handle_t device) { return engine_wait(device_is_idle, device, NEVER); }
