#include "testing/programs/hsa/support/newer.h"

#include <hsa/amd_hsa_queue.h>
#include <hsa/amd_hsa_signal.h>
#include <stdbool.h>
#include <string.h>

enum { GET_INFO = 68, BATCH_COPY = 78, QUEUES_CREATE = 86, WAIT_SEMAPHORE = 88, SLOTS = 93, STEP = 16 };

typedef struct {
  uint32_t major, bytes, step, reserved;
  void *slots[SLOTS];
} table;

static table longer;
static __typeof__(hsa_queue_create) *create;

static hsa_status_t queues_create(hsa_agent_t agent, queue_request *requests, uint32_t count) {
  hsa_status_t first = HSA_STATUS_SUCCESS;
  for (queue_request *r = requests; r < requests + count; r++) {
    r->queue = NULL;
    hsa_status_t status =
        create(agent, r->bytes / 64, r->type, r->on_error, r->data, r->private_bytes, UINT32_MAX, &r->queue);
    first = first ? first : status;
  }
  return first;
}

static amd_signal_t *doorbell_of(const hsa_queue_t *queue) { return (amd_signal_t *)queue->doorbell_signal.handle; }

static hsa_status_t wait_semaphore(hsa_queue_t *queue) {
  return doorbell_of(queue)->kind == AMD_SIGNAL_KIND_DOORBELL ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_QUEUE;
}

static hsa_status_t get_info(hsa_queue_t *queue, int attribute, volatile void **value) {
  amd_queue_t *indices = (amd_queue_t *)queue;
  *value = attribute == INFO_DOORBELL      ? (volatile void *)doorbell_of(queue)->hardware_doorbell_ptr
           : attribute == INFO_READ_INDEX  ? &indices->read_dispatch_id
           : attribute == INFO_WRITE_INDEX ? &indices->write_dispatch_id
                                           : queue->base_address;
  return wait_semaphore(queue);
}

static hsa_status_t batch_copy(const batched_copy *copies, uint32_t count) {
  hsa_signal_subtract_screlease(copies->completion, count);
  return HSA_STATUS_SUCCESS;
}

bool OnLoad(table *root) {
  enum { QUEUE_CREATE_SLOT = 7 };
  const table *core = root->slots[0], *amd = root->slots[1];
  create = core->slots[QUEUE_CREATE_SLOT];
  memcpy(&longer, amd, amd->bytes);
  longer.bytes = sizeof longer;
  longer.step = STEP;
  longer.slots[GET_INFO] = get_info;
  longer.slots[BATCH_COPY] = batch_copy;
  longer.slots[QUEUES_CREATE] = queues_create;
  longer.slots[WAIT_SEMAPHORE] = wait_semaphore;
  root->slots[1] = &longer;
  return true;
}

hsa_status_t newer_queues_create(hsa_agent_t agent, queue_request *requests, uint32_t count) {
  return ((__typeof__(newer_queues_create) *)longer.slots[QUEUES_CREATE])(agent, requests, count);
}

hsa_status_t newer_queue_get_info(hsa_queue_t *queue, int attribute, void *value) {
  return ((__typeof__(newer_queue_get_info) *)longer.slots[GET_INFO])(queue, attribute, value);
}

hsa_status_t newer_queue_wait_semaphore(hsa_queue_t *queue) {
  return ((hsa_status_t (*)(hsa_queue_t *, uint64_t, uint64_t))longer.slots[WAIT_SEMAPHORE])(queue, 1, 1);
}

hsa_status_t newer_batch_copy(const batched_copy *copies, uint32_t count) {
  return ((hsa_status_t (*)(const void *, uint32_t, uint32_t, void *))longer.slots[BATCH_COPY])(copies, count, 0, NULL);
}
