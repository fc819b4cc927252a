// The parts of AMD's signals, queues, packets and kernel descriptors that GPUs and the runtime agree on, and so never
// move.
#pragma once

#include "common/agent/base.h"
#include "hsa/decls.gen.h"

// What a signal's handle points to.
struct gt_amd_signal {
  int64_t kind;
  _Atomic int64_t value;
  uint64_t mailbox;
  uint32_t event, reserved;
  uint64_t start_ticks, end_ticks;
};

static inline struct gt_amd_signal *gt_amd_signal(hsa_signal_t signal) { return (struct gt_amd_signal *)signal.handle; }

static inline bool gt_amd_is_doorbell(hsa_signal_t signal) { return gt_amd_signal(signal)->kind < 0; }

// What a queue's address points to.
struct gt_amd_queue {
  hsa_queue_t visible;
  uint32_t capabilities[4];
  _Atomic uint64_t write_index;
  uint32_t apertures_and_limits[4];
  uint32_t reserved[12];
  _Atomic uint64_t read_index;
};

_Static_assert(offsetof(struct gt_amd_queue, write_index) == 56 && offsetof(struct gt_amd_queue, read_index) == 128,
               "");

// What hsa_amd_queue_create takes for each queue.
struct gt_amd_queue_request {
  uint16_t version, flags;
  uint8_t engine;
  uint32_t bytes, priority;
  hsa_queue_create_callback_t on_error;
  void *data;
  hsa_queue_t *queue;
  const uint32_t *compute_unit_mask;
  hsa_queue_type32_t type;
  uint32_t unread[11];
};

_Static_assert(sizeof(struct gt_amd_queue_request) == 96, "");

enum { GT_AMD_QUEUE_REQUEST_VERSION = 1, GT_AMD_COMPUTE_ENGINE = 0 };

typedef hsa_status_t gt_amd_queues_create(hsa_agent_t agent, struct gt_amd_queue_request *requests, uint32_t count);

// AMD's extended dispatch is a plain one but for its first word and its grid, which is in clusters of workgroups.
struct gt_amd_cluster_dispatch {
  uint32_t as_plain[3];
  uint32_t count_x;
  uint16_t count_y, count_z;
  uint8_t size[3];
};

// Every type of packet has its completion signal in the same place. Storing the first word hands a packet over.
union gt_aql_packet {
  uint32_t first_word;
  hsa_kernel_dispatch_packet_t dispatch;
  struct gt_amd_cluster_dispatch clusters;
  hsa_barrier_and_packet_t barrier;
};

static inline hsa_packet_type_t gt_aql_type(uint32_t first_word) { return first_word & 0xff; }

static inline bool gt_aql_has_clusters(uint32_t first_word) {
  enum { EXTENDED_DISPATCH = 3 };
  return gt_aql_type(first_word) == HSA_PACKET_TYPE_VENDOR_SPECIFIC && (first_word >> 16 & 0xff) == EXTENDED_DISPATCH;
}

static inline bool gt_aql_is_kernel(uint32_t first_word) {
  return gt_aql_type(first_word) == HSA_PACKET_TYPE_KERNEL_DISPATCH || gt_aql_has_clusters(first_word);
}

// What a kernel object points to.
struct gt_kernel_descriptor {
  uint32_t unread[12];
  uint32_t vector_granules : 6, scalar_granules : 4;
  uint32_t more_resources;
  uint16_t other_properties : 10, wave32 : 1;
};
