// The layout of a process's trace file and of its buffers file, as docs/trace-format.md describes them. The reader's
// side is common/trace/internal/wire. All integers are little-endian.
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#define GT_FORMAT_VERSION 2

struct gt_file_header {
  char magic[8];
  uint32_t version;
  uint32_t reserved;
};

enum gt_chunk_kind { GT_CHUNK_PROCESS = 1, GT_CHUNK_API, GT_CHUNK_STATUS, GT_CHUNK_RECORDS, GT_CHUNK_OPEN_CALLS };

enum { GT_CHUNK_MARKER = 0x4b4354f7 };

// Heads every chunk. The fields from flags to latest serve records and open calls, and are zero in other chunks.
struct gt_chunk {
  uint32_t marker;
  uint16_t kind;
  uint16_t flags;
  uint32_t size;    // Of the payload.
  uint32_t offset;  // Of the payload in its block.
  uint32_t stream;
  uint32_t tid;
  uint64_t block;
  uint64_t records;  // In the stream so far.
  uint64_t earliest, latest;
  uint32_t payload_check, header_check;
};

enum { GT_BLOCK_HAS_EVENTS = 1 };

// Why something was not recorded.
enum gt_loss {
  GT_LOST_WRITER_STALLED,
  GT_LOST_WRITE_FAILED,
  GT_LOST_SIZE_LIMIT,
  GT_LOST_REENTERED,  // Made by a signal handler that interrupted the recorder.
  GT_LOST_NO_MEMORY,
  GT_LOSS_REASONS = 8
};

// The payload of a status chunk. The counts are totals.
struct gt_status {
  uint64_t ticks, monotonic_ns;
  uint64_t exited;
  uint64_t lost[GT_LOSS_REASONS];
};

// The 16 bits that start a record.
enum {
  GT_OPS = 1 << 12,
  GT_RECORD_REPEAT = 0,
  GT_RECORD_LINKED = 1 << 12,
  GT_RECORD_TAIL = 1 << 13,
  GT_RECORD_UNFINISHED = 1 << 14,
  GT_RECORD_STACK = 1 << 15,  // The last word of the tail is the id of the call's stack.
  // Without GT_RECORD_TAIL: the tail is as long as the op's last one in the block, and its words continue the groups.
  GT_RECORD_SAME_TAIL = GT_RECORD_STACK,
};

// Follows a poll's record and stands for its further, identical calls. It is rewritten in place as they come.
struct __attribute__((packed)) gt_repeat {
  uint16_t head;
  uint64_t end, total, shortest, longest, count;
};

enum {
  GT_HISTORY_WORDS = 32,  // A record's first words are stored as differences from the last record with its op.
  GT_TAIL_WORDS = 1024,
  GT_PAGE = 4096,
  GT_BLOCK_BYTES = 64 << 10,
  GT_RING_BLOCKS = 6,
  GT_FRAMES = 15,
};

enum { GT_FRAME_STACK_SHIFT = 32 };

// A call in flight. The upper half of op is the id of its stack, or 0.
struct gt_frame {
  uint64_t start, correlation, op;
  uint64_t stack;  // Where on its thread's stack the call is.
  uint64_t words[28];
};

// The calls that a thread is in, outermost first. Its first depth frames are the payload of an open-calls chunk.
struct gt_open_calls {
  _Atomic uint64_t depth;
  struct gt_frame frames[GT_FRAMES];
};

// Records of one thread that decode without any others. What lies before used never changes, but for a last repeat.
struct gt_block {
  uint64_t number;
  _Atomic uint64_t records;
  uint64_t earliest, latest;
  uint32_t tid, flags;
  _Atomic uint32_t used;
  _Alignas(64) uint8_t data[GT_BLOCK_BYTES - 64];
};

// One stream's part of the buffers file. Blocks from written to filling, both included, are not yet in the trace.
struct gt_ring {
  _Atomic uint64_t filling;
  uint32_t stream, tid;
  _Alignas(64) _Atomic uint64_t written;
  _Alignas(128) struct gt_open_calls open;
  _Alignas(GT_PAGE) struct gt_block blocks[GT_RING_BLOCKS];
};

// Starts the buffers file. Rings follow it, each at a multiple of GT_BLOCK_BYTES so that any page size will do.
struct gt_buffers_header {
  struct gt_file_header file;
  uint64_t id;  // Also in the process chunk.
  _Atomic uint64_t lost[GT_LOSS_REASONS];
  uint64_t partial;  // 1 if the file had no room for some stream's ring.
  char trace_path[GT_PAGE - 96];
};

enum { GT_RING_STRIDE = (GT_RING_BLOCKS + 1) * GT_BLOCK_BYTES };

_Static_assert(sizeof(struct gt_chunk) == 64, "");
_Static_assert(sizeof(struct gt_buffers_header) == GT_PAGE, "");
_Static_assert(sizeof(struct gt_ring) == GT_PAGE + GT_RING_BLOCKS * GT_BLOCK_BYTES, "");
