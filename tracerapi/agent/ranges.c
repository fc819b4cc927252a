#include "tracerapi/agent/ranges.h"

#include <pthread.h>
#include <stdlib.h>

#include "common/agent/clock.h"
#include "common/agent/events.h"
#include "common/agent/map.h"
#include "common/agent/settings.h"
#include "common/agent/thread.h"
#include "tracerapi/agent/pause.h"

enum { LONGEST_INLINE_NAME = 4096, MOST_ENDED_BYTES = 16 << 20 };

struct range {
  uint64_t id;  // 0 for a mark.
  uint64_t start, end;
  uint32_t tid;
  uint32_t forks;  // Differs from the process's if it is the parent's.
  bool awaited;    // See gt_pause_awaits_range.
  bool deferred;   // It was made to wait, and so has its name.
  struct range *outer;

  // Under the lock.
  struct range *previous, *next;  // NULL unless it is waiting.
  bool wanted;                    // It overlaps time that was not paused.
  size_t length;
  char name[];
};

static pthread_key_t innermost;
static struct gt_map started;  // By id.
static uint32_t forks;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct range waiting = {.previous = &waiting, .next = &waiting};
static _Atomic bool some_are_wanted;
static size_t ended_bytes;

static void lock(void) { pthread_mutex_lock(&mutex); }

static void unlock(void) { pthread_mutex_unlock(&mutex); }

static void write_start(const struct range *range, const char *name) {
  uint64_t words[4 + LONGEST_INLINE_NAME / 8];
  unsigned count = 0;
  size_t length = range->length <= LONGEST_INLINE_NAME ? range->length : 0;
  if (range->id) words[count++] = range->id;
  words[count++] = length;
  words[count + length / 8] = 0;
  memcpy(&words[count], name, length);
  count += (length + 7) / 8;
  if (range->deferred || length < range->length) words[count++] = range->tid;
  if (length < range->length) words[count++] = gt_define_text(name, range->length);
  gt_emit(range->id ? GT_EVENT_RANGE_BEGIN : GT_EVENT_MARK, range->start, range->start, range->id, words, count);
}

static void write_end(const struct range *range) {
  if (!range->id) return;
  // Nothing refers to this id, but a record takes least room with its thread's next one.
  uint64_t correlation = gt_current_thread ? gt_thread_new_correlation(gt_current_thread) : 0;
  gt_emit(GT_EVENT_RANGE_END, range->start, range->end, correlation, &range->id, 1);
}

static void stop_waiting(struct range *range) {
  range->previous->next = range->next;
  range->next->previous = range->previous;
  range->previous = range->next = NULL;
}

static void write_waiting(bool resumed) {
  bool has_file = gt_writer_started();
  lock();
  for (struct range *range = waiting.next, *next; range != &waiting; range = next) {
    next = range->next;
    range->wanted |= resumed;
    if (!range->wanted || !has_file) continue;
    stop_waiting(range);
    write_start(range, range->name);
    if (range->end) {
      write_end(range);
      free(range);
    }
  }
  some_are_wanted = !has_file;
  unlock();
}

void gt_ranges_resumed(void) { write_waiting(true); }

void gt_ranges_catch_up(void) {
  if (GT_RELAXED(some_are_wanted) && gt_writer_started()) write_waiting(false);
}

static void defer(struct range *range, const char *name) {
  memcpy(range->name, name, range->length);
  lock();
  range->wanted = !gt_paused;
  range->previous = waiting.previous;
  range->next = &waiting;
  waiting.previous = range->previous->next = range;
  if (range->wanted) some_are_wanted = true;
  unlock();
}

// Returns NULL if there is no memory.
static struct range *begin(const char *name, bool is_mark) {
  struct gt_thread *thread = gt_thread();
  bool awaited = !is_mark && gt_pause_awaits_range(name);
  if (awaited) gt_pause_count_range(1);
  bool deferred = GT_RELAXED(gt_paused) || !gt_writer_started();
  size_t length = strlen(name);
  struct range *range = thread ? malloc(sizeof *range + (deferred ? length : 0)) : NULL;
  if (!range) {
    if (awaited) gt_pause_count_range(-1);
    gt_lose(GT_LOST_NO_MEMORY, 1);
    return NULL;
  }
  *range = (struct range){.id = is_mark ? 0 : gt_thread_new_correlation(thread),
                          .start = gt_ticks(),
                          .tid = thread->stream.tid,
                          .forks = forks,
                          .awaited = awaited,
                          .deferred = deferred,
                          .length = length};
  if (deferred) {
    defer(range, name);
  } else {
    write_start(range, name);
  }
  gt_ranges_catch_up();
  return range;
}

// Ends a range that may still be waiting, and reports whether it was. It is then no longer the caller's.
static bool end_if_waiting(struct range *range, uint64_t now) {
  lock();
  bool was_waiting = range->next;
  if (was_waiting && range->wanted && ended_bytes < MOST_ENDED_BYTES) {
    ended_bytes += sizeof *range + range->length;
    range->end = now;
  } else if (was_waiting) {
    if (range->wanted) gt_lose(GT_LOST_NO_MEMORY, 1);
    stop_waiting(range);
    free(range);
  }
  unlock();
  return was_waiting;
}

static void end(struct range *range) {
  uint64_t now = gt_ticks();
  bool awaited = range->awaited;
  if (!range->deferred || !end_if_waiting(range, now)) {
    range->end = now;
    if (range->forks == forks) write_end(range);
    free(range);
  }
  if (awaited) gt_pause_count_range(-1);
}

gputrace_status gt_range_push(const char *name) {
  if (!name) return GPUTRACE_INVALID_ARGUMENT;
  struct range *range = begin(name, false);
  if (!range) return GPUTRACE_NO_RESOURCES;
  range->outer = pthread_getspecific(innermost);
  pthread_setspecific(innermost, range);
  return GPUTRACE_OK;
}

gputrace_status gt_range_pop(void) {
  struct range *range = pthread_getspecific(innermost);
  if (!range) return GPUTRACE_EMPTY;
  pthread_setspecific(innermost, range->outer);
  end(range);
  return GPUTRACE_OK;
}

gputrace_status gt_range_start(const char *name, uint64_t *id) {
  if (!name || !id) return GPUTRACE_INVALID_ARGUMENT;
  struct range *range = begin(name, false);
  *id = range && gt_map_put(&started, range->id, range) ? range->id : 0;
  if (range && !*id) end(range);
  return *id ? GPUTRACE_OK : GPUTRACE_NO_RESOURCES;
}

gputrace_status gt_range_stop(uint64_t id) {
  struct range *range = gt_map_remove(&started, id);
  if (!range) return GPUTRACE_CLOSED;
  end(range);
  return GPUTRACE_OK;
}

gputrace_status gt_mark(const char *name) {
  if (!name) return GPUTRACE_INVALID_ARGUMENT;
  if (GT_RELAXED(gt_paused)) return GPUTRACE_OK;
  struct range *mark = begin(name, true);
  if (!mark) return GPUTRACE_NO_RESOURCES;
  end(mark);
  return GPUTRACE_OK;
}

static void end_with_thread(void *range) {
  pthread_setspecific(innermost, range);
  while (gt_range_pop() == GPUTRACE_OK) continue;
}

// The parent's ranges belong to its trace.
static void forked(void) {
  forks++;
  while (waiting.next != &waiting) {
    struct range *range = waiting.next;
    stop_waiting(range);
    if (range->end) free(range);
  }
  ended_bytes = 0;
  unlock();
}

void gt_ranges_start(void) {
  pthread_key_create(&innermost, end_with_thread);
  pthread_atfork(lock, unlock, forked);
  ended_bytes = gt_settings.recording ? 0 : MOST_ENDED_BYTES;  // With no trace to come, none is kept.
}
