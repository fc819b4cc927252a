#include "common/agent/stream.h"

#include "common/agent/buffers.h"

struct gt_stream *_Atomic gt_streams;

void gt_stream_register(struct gt_stream *stream) {
  stream->next = gt_streams;
  while (!atomic_compare_exchange_weak(&gt_streams, &stream->next, stream)) continue;
}

struct gt_ring *gt_stream_ring(struct gt_stream *stream) {
  if (!stream->ring) {
    stream->wants_ring = true;
    gt_writer_flush();
  }
  return stream->ring;
}

static void forget_histories(struct gt_stream *stream) {
  while (stream->history_count) stream->history_of[stream->op_of[stream->history_count--]] = 0;
}

static bool start_block(struct gt_stream *stream) {
  struct gt_ring *ring = gt_stream_ring(stream);
  if (!ring) {
    gt_lose(stream->wants_ring ? GT_LOST_WRITER_STALLED : GT_LOST_NO_MEMORY, 1);
    return false;
  }
  uint64_t number = stream->block ? GT_RELAXED(ring->filling) + 1 : 0;
  if (number >= GT_RING_BLOCKS && !gt_writer_await(&ring->written, number - GT_RING_BLOCKS + 1)) {
    gt_lose(GT_LOST_WRITER_STALLED, 1);
    return false;
  }
  struct gt_block *block = &ring->blocks[number % GT_RING_BLOCKS];
  GT_PUBLISH(block->used, 0);
  GT_PUBLISH(block->records, stream->block ? GT_RELAXED(stream->block->records) : 0);
  block->number = number;
  block->earliest = UINT64_MAX;
  block->latest = 0;
  block->tid = stream->tid;
  block->flags = 0;
  GT_PUBLISH(ring->filling, number);
  // One full block can wait for the next, or for the writer's own round. That halves the system calls.
  if (number - GT_ACQUIRE(ring->written) >= 2) gt_writer_wake();

  stream->block = block;
  stream->cursor = block->data;
  stream->limit = block->data + sizeof block->data;
  stream->last_end = stream->last_correlation = stream->last_shape = 0;
  forget_histories(stream);
  return true;
}

uint64_t *gt_stream_prepare(struct gt_stream *stream, unsigned op, size_t room) {
  bool fits = (size_t)(stream->limit - stream->cursor) >= room && stream->history_count + 1 < GT_HISTORIES;
  if (!fits && !start_block(stream)) return NULL;
  uint32_t index = ++stream->history_count;
  stream->history_of[op] = (uint16_t)index;
  stream->op_of[index] = (uint16_t)op;
  stream->tail_count_of[index] = 0;
  return memset(stream->histories[index], 0, sizeof stream->histories[index]);
}

void gt_stream_fold(struct gt_stream *stream, uint64_t start, uint64_t end) {
  uint64_t duration = end - start;
  struct gt_repeat *repeat = stream->repeat;
  if (!repeat) {
    stream->repeat = repeat = (struct gt_repeat *)stream->cursor;
    *repeat = (struct gt_repeat){GT_RECORD_REPEAT, end, duration, duration, duration, 1};
    stream->cursor += sizeof *repeat;
    GT_PUBLISH(stream->block->used, (uint32_t)(stream->cursor - stream->block->data));
    return;
  }
  repeat->end = end;
  atomic_signal_fence(memory_order_release);  // Cut short at any point, the total still lies within the span.
  if (duration < repeat->shortest) repeat->shortest = duration;
  if (duration > repeat->longest) repeat->longest = duration;
  repeat->total += duration;
  repeat->count++;
}

void gt_stream_forked(struct gt_stream *stream) {
  if (stream->ring) gt_buffers_disown(stream->ring, sizeof(struct gt_ring));
  gt_stream_seal(stream);
  stream->block = NULL;
  stream->ring = NULL;
  stream->wants_ring = false;
  stream->flushed_bytes = 0;
  stream->flushed_records = stream->seen_open_call = stream->flushed_open_call = 0;
}
