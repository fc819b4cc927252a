#include "hsa/agent/queue_calls.h"

#include <string.h>

#include "hsa/agent/queues.h"
#include "hsa/agent/tables.gen.h"

static void reserved(const hsa_queue_t *queue, uint64_t index, uint64_t end) {
  struct gt_hsa_proxy *proxy = gt_hsa_proxy_of(queue);
  if (proxy && end > index) gt_hsa_proxy_reserve(proxy, index, end - index);
}

#define LOAD_READ_INDEX(order)                                                                         \
  static uint64_t load_read_index_##order(const hsa_queue_t *queue) {                                  \
    struct gt_hsa_proxy *proxy = gt_hsa_proxy_of(queue);                                               \
    return proxy ? gt_hsa_proxy_read_index(proxy) : GT_REAL(hsa_queue_load_read_index_##order)(queue); \
  }
LOAD_READ_INDEX(relaxed)
LOAD_READ_INDEX(scacquire)

#define STORE_WRITE_INDEX(order)                                                  \
  static void store_write_index_##order(const hsa_queue_t *queue, uint64_t end) { \
    reserved(queue, GT_REAL(hsa_queue_load_write_index_relaxed)(queue), end);     \
    GT_REAL(hsa_queue_store_write_index_##order)(queue, end);                     \
  }
STORE_WRITE_INDEX(relaxed)
STORE_WRITE_INDEX(screlease)

#define CHANGE_WRITE_INDEX(order)                                                                      \
  static uint64_t add_write_index_##order(const hsa_queue_t *queue, uint64_t count) {                  \
    uint64_t index = GT_REAL(hsa_queue_add_write_index_##order)(queue, count);                         \
    reserved(queue, index, index + count);                                                             \
    return index;                                                                                      \
  }                                                                                                    \
  static uint64_t cas_write_index_##order(const hsa_queue_t *queue, uint64_t expected, uint64_t end) { \
    uint64_t index = GT_REAL(hsa_queue_cas_write_index_##order)(queue, expected, end);                 \
    if (index == expected) reserved(queue, index, end);                                                \
    return index;                                                                                      \
  }
CHANGE_WRITE_INDEX(relaxed)
CHANGE_WRITE_INDEX(scacquire)
CHANGE_WRITE_INDEX(screlease)
CHANGE_WRITE_INDEX(scacq_screl)

// The back's profiling stays on.
static hsa_status_t set_profiler_enabled(hsa_queue_t *queue, int enable) {
  struct gt_hsa_proxy *proxy = gt_hsa_proxy_of(queue);
  if (proxy) proxy->profiled = enable;
  return GT_REAL(hsa_amd_profiling_set_profiler_enabled)(queue, enable);
}

static hsa_status_t inactivate(hsa_queue_t *queue) { return GT_REAL(hsa_queue_inactivate)(gt_hsa_back_of(queue)); }

static hsa_status_t set_priority(hsa_queue_t *queue, hsa_amd_queue_priority_t priority) {
  return GT_REAL(hsa_amd_queue_set_priority)(gt_hsa_back_of(queue), priority);
}

static hsa_status_t set_cu_mask(const hsa_queue_t *queue, uint32_t bits, const uint32_t *mask) {
  return GT_REAL(hsa_amd_queue_cu_set_mask)(gt_hsa_back_of(queue), bits, mask);
}

static hsa_status_t get_cu_mask(const hsa_queue_t *queue, uint32_t bits, uint32_t *mask) {
  return GT_REAL(hsa_amd_queue_cu_get_mask)(gt_hsa_back_of(queue), bits, mask);
}

// A program that submits through these addresses must reach the front.
static hsa_status_t get_info(hsa_queue_t *queue, hsa_queue_info_attribute_t attribute, void *value) {
  enum { METADATA_RING = 8, READ_INDEX = 15, WRITE_INDEX = 16 };
  hsa_status_t status = GT_REAL(hsa_amd_queue_get_info)(gt_hsa_back_of(queue), attribute, value);
  if (status != HSA_STATUS_SUCCESS || !gt_hsa_proxy_of(queue)) return status;
  struct gt_amd_queue *front = (struct gt_amd_queue *)queue;
  void *address;
  switch ((unsigned)attribute) {
    case HSA_AMD_QUEUE_INFO_DOORBELL_ID:
      address = &gt_amd_signal(queue->doorbell_signal)->value;
      break;
    case READ_INDEX:
      address = &front->read_index;
      break;
    case WRITE_INDEX:
      address = &front->write_index;
      break;
    case METADATA_RING:  // It is optional, and its slots go with the back's.
      address = NULL;
      break;
    default:
      return status;
  }
  memcpy(value, &address, sizeof address);
  return status;
}

static hsa_status_t intercept(hsa_queue_t *queue, hsa_amd_queue_intercept_handler handler, void *data) {
  return GT_REAL(hsa_amd_queue_intercept_register)(gt_hsa_back_of(queue), handler, data);
}

#define HOOK_INDEX(function) GT_HOOK(hsa_queue_##function, function)

void gt_hsa_queue_calls_add_hooks(void) {
  GT_HOOK(hsa_queue_inactivate, inactivate);
  GT_HOOK(hsa_amd_profiling_set_profiler_enabled, set_profiler_enabled);
  GT_HOOK(hsa_amd_queue_set_priority, set_priority);
  GT_HOOK(hsa_amd_queue_cu_set_mask, set_cu_mask);
  GT_HOOK(hsa_amd_queue_cu_get_mask, get_cu_mask);
  GT_HOOK(hsa_amd_queue_get_info, get_info);
  GT_HOOK(hsa_amd_queue_intercept_register, intercept);
  HOOK_INDEX(load_read_index_relaxed);
  HOOK_INDEX(load_read_index_scacquire);
  HOOK_INDEX(store_write_index_relaxed);
  HOOK_INDEX(store_write_index_screlease);
  HOOK_INDEX(add_write_index_relaxed);
  HOOK_INDEX(add_write_index_scacquire);
  HOOK_INDEX(add_write_index_screlease);
  HOOK_INDEX(add_write_index_scacq_screl);
  HOOK_INDEX(cas_write_index_relaxed);
  HOOK_INDEX(cas_write_index_scacquire);
  HOOK_INDEX(cas_write_index_screlease);
  HOOK_INDEX(cas_write_index_scacq_screl);
}
