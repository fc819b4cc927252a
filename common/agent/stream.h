// A stream turns records into bytes in a ring of shared-mapped blocks, which the writer empties into the trace. It has
// one producer at a time. Appending takes no lock, allocates nothing and does no file I/O.
#pragma once

#include <string.h>

#include "common/agent/base.h"
#include "common/agent/format.h"
#include "common/agent/loss.h"
#include "common/agent/writer.h"

enum { GT_HISTORIES = 256 };

struct gt_stream {
  // The producer's.
  uint8_t *cursor, *limit;  // Both NULL if the next record must start a block.
  struct gt_block *block;
  uint64_t last_end, last_correlation, last_parent;
  uint64_t last_shape;       // The op and tail length of the block's last record.
  struct gt_repeat *repeat;  // Follows that record, or is NULL.
  uint32_t tid;
  uint32_t history_count;

  // Shared with the writer.
  _Alignas(64) struct gt_ring *_Atomic ring;
  _Atomic bool wants_ring;
  struct gt_stream *next;

  // The writer's.
  uint32_t flushed_bytes;  // Of the oldest block that is not yet written.
  uint64_t flushed_records, seen_open_call, flushed_open_call;

  // The producer's again: for each op in the block, the words of its last record.
  _Alignas(64) uint16_t history_of[GT_OPS];  // 0 for none.
  uint16_t op_of[GT_HISTORIES], tail_count_of[GT_HISTORIES];
  uint64_t histories[GT_HISTORIES][GT_HISTORY_WORDS];
};

struct gt_record {
  unsigned head;  // The op, and GT_RECORD_UNFINISHED.
  bool may_fold;
  uint64_t start, end, correlation, parent;
  const uint64_t *words, *tail;
  unsigned word_count, tail_count;
  // If set, the call leaves its thread's open calls just before it counts as recorded, so a kill never shows it twice.
  _Atomic uint64_t *open_depth;
  uint64_t outer_depth;
};

// Every stream of the process. None is ever removed.
GT_SHARED struct gt_stream *_Atomic gt_streams;

// Adds a zeroed stream to gt_streams.
void gt_stream_register(struct gt_stream *stream);

// Returns the stream's ring, asking the writer for one if need be, or NULL if none came in time.
struct gt_ring *gt_stream_ring(struct gt_stream *stream);

// Makes the next record start a block.
static inline void gt_stream_seal(struct gt_stream *stream) { stream->cursor = stream->limit = NULL; }

// In a forked child, parts the stream from the parent's memory.
void gt_stream_forked(struct gt_stream *stream);

// The slow paths of gt_stream_append.
uint64_t *gt_stream_prepare(struct gt_stream *stream, unsigned op, size_t room);
void gt_stream_fold(struct gt_stream *stream, uint64_t start, uint64_t end);

// A number takes one byte for each 7 bits, and says how many in the trailing zeros of the first. That needs no loop.
// Beyond 56 bits it is a zero byte and all eight.
GT_INLINE uint8_t *gt_put_number(uint8_t *at, uint64_t value) {
  if (GT_UNLIKELY(value >> 56)) {
    *at = 0;
    memcpy(at + 1, &value, 8);
    return at + 9;
  }
  unsigned extra = (unsigned)(63 ^ __builtin_clzll(value | 1)) * 37 >> 8;  // The top bit's index over 7.
  uint64_t bytes = (value * 2 + 1) << extra;
  memcpy(at, &bytes, 8);
  return at + 1 + extra;
}

GT_INLINE uint8_t *gt_put_difference(uint8_t *at, uint64_t difference) {
  return gt_put_number(at, difference << 1 ^ (uint64_t)((int64_t)difference >> 63));
}

// The group of eight words that is being written, which starts with a byte that says which differ from their history.
struct gt_group {
  uint8_t *marks_at;
  unsigned marks, size;
  unsigned changed;  // Is not 0 if any earlier group had a mark.
};

GT_INLINE void gt_group_close(struct gt_group *group) {
  if (group->size) *group->marks_at = (uint8_t)group->marks;
  group->changed |= group->marks;
  group->marks = group->size = 0;
}

// Writes the differences of words from their history. Those beyond the first remembered ones are compared with zero.
GT_INLINE uint8_t *gt_put_words(uint8_t *at, struct gt_group *group, const uint64_t *words, unsigned count,
                                uint64_t *history, unsigned remembered) {
#pragma GCC unroll 9
  for (unsigned i = 0; i < count; i++) {
    if (group->size == 8) gt_group_close(group);
    if (group->size == 0) group->marks_at = at++;
    uint64_t word = words[i], difference = word - (i < remembered ? history[i] : 0);
    if (difference) {
      if (i < remembered) history[i] = word;
      at = gt_put_difference(at, difference);
      group->marks |= 1u << group->size;
    }
    group->size++;
  }
  return at;
}

// Appends a record, or counts it as lost. It waits only if the ring is full, and then for a bounded time.
GT_INLINE void gt_stream_append(struct gt_stream *s, const struct gt_record *r) {
  unsigned op = r->head % GT_OPS;
  size_t room = 10 * (8 + GT_HISTORY_WORDS + r->tail_count);
  uint64_t *history = s->histories[s->history_of[op]];
  if (GT_UNLIKELY(!s->history_of[op] || (size_t)(s->limit - s->cursor) < room)) {
    history = gt_stream_prepare(s, op, room);
    if (!history) return;
  }

  uint8_t *begin = s->cursor, *at = begin + 2;
  unsigned head = r->head;
  at = gt_put_difference(at, r->start - s->last_end);
  at = gt_put_number(at, r->end - r->start);
  if (GT_UNLIKELY(r->correlation != s->last_correlation + 1 || r->parent)) {
    head |= GT_RECORD_LINKED;
    at = gt_put_difference(at, r->correlation - (s->last_correlation + 1));
    at = gt_put_number(at, r->parent ? r->correlation - r->parent : 0);
  }
  struct gt_group group = {0};
  at = gt_put_words(at, &group, r->words, r->word_count, history, UINT32_MAX);
  if (r->tail_count) {
    uint16_t *last_count = &s->tail_count_of[s->history_of[op]];
    if (r->tail_count == *last_count && !(head & GT_RECORD_STACK)) {
      head |= GT_RECORD_SAME_TAIL;
    } else {
      head |= GT_RECORD_TAIL;
      gt_group_close(&group);
      at = gt_put_number(at, *last_count = (uint16_t)r->tail_count);
    }
    at = gt_put_words(at, &group, r->tail, r->tail_count, history + r->word_count, GT_HISTORY_WORDS - r->word_count);
  }
  gt_group_close(&group);

  struct gt_block *block = s->block;
  if (GT_UNLIKELY(r->start < block->earliest)) block->earliest = r->start;
  if (GT_LIKELY(r->end > block->latest)) block->latest = r->end;
  uint64_t shape = r->head | (uint64_t)r->tail_count << 16;
  if (r->open_depth) GT_PUBLISH(*r->open_depth, r->outer_depth);
  if (r->may_fold && !group.changed && shape == s->last_shape && r->parent == s->last_parent) {
    gt_stream_fold(s, r->start, r->end);
  } else {
    memcpy(begin, &(uint16_t){(uint16_t)head}, 2);
    s->cursor = at;
    s->last_correlation = r->correlation;
    s->last_parent = r->parent;
    s->last_shape = shape;
    s->repeat = NULL;
    if (r->word_count == 0) block->flags = GT_BLOCK_HAS_EVENTS;
    GT_PUBLISH(block->used, (uint32_t)(at - block->data));
  }
  s->last_end = r->end;
  GT_PUBLISH(block->records, GT_RELAXED(block->records) + 1);
  if (GT_UNLIKELY(GT_RELAXED(gt_exiting))) gt_writer_flush();
}
