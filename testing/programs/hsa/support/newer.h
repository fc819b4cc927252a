// Stands in for what ROCr's AMD table gained after ROCm 7.0, on top of a 6.1 runtime.
#pragma once

#include <hsa/hsa.h>

typedef struct {
  uint16_t version, flags;
  uint8_t engine;
  uint32_t bytes, priority;
  void (*on_error)(hsa_status_t status, hsa_queue_t *queue, void *data);
  void *data;
  hsa_queue_t *queue;
  const uint32_t *mask;
  uint32_t type, private_bytes, mask_bits, reserved[9];
} queue_request;

typedef struct {
  uint64_t version_and_kind;
  hsa_signal_t completion;
  uint64_t rest[14];
} batched_copy;

enum { INFO_DOORBELL = 1, INFO_METADATA_RING = 8, INFO_READ_INDEX = 15, INFO_WRITE_INDEX = 16 };

// Each calls through the table that later tools were given. Name this library in HSA_TOOLS_LIB.
hsa_status_t newer_queues_create(hsa_agent_t agent, queue_request *requests, uint32_t count);
hsa_status_t newer_queue_get_info(hsa_queue_t *queue, int attribute, void *value);
hsa_status_t newer_queue_wait_semaphore(hsa_queue_t *queue);
hsa_status_t newer_batch_copy(const batched_copy *copies, uint32_t count);
