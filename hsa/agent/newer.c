#include "hsa/agent/newer.h"

#include "common/agent/events.h"
#include "hsa/agent/queues.h"
#include "hsa/agent/substitutes.h"
#include "hsa/agent/watches.h"

enum { BATCH_COPY_SLOT = 78, QUEUE_CREATE_SLOT = 86, SIGNAL_SEMAPHORE_SLOT = 87, WAIT_SEMAPHORE_SLOT = 88 };

// How each operation of a batch begins. All have the same signal.
struct batched_copy {
  uint64_t version_and_kind;
  hsa_signal_t completion;
};

typedef hsa_status_t batch_copy(const struct batched_copy *copies, uint32_t count, uint32_t dependency_count,
                                const hsa_signal_t *dependencies);
typedef hsa_status_t use_semaphore(hsa_queue_t *queue, uint64_t semaphore, uint64_t value);

static gt_code real[WAIT_SEMAPHORE_SLOT + 1];

static hsa_status_t copy_batch(const struct batched_copy *copies, uint32_t count, uint32_t dependency_count,
                               const hsa_signal_t *dependencies) {
  static _Atomic bool noted;
  if (copies && count && copies->completion.handle && GT_RELAXED(gt_hsa_running)) {
    gt_hsa_give_back(copies->completion);
    gt_hsa_answer_from(copies->completion, NULL);
    if (!atomic_exchange(&noted, true)) gt_note("the copies of hsa_amd_memory_async_batch_copy are missing");
  }
  return ((batch_copy *)real[BATCH_COPY_SLOT])(copies, count, dependency_count, dependencies);
}

// As the runtime does, it goes on after a failure and returns the first.
static hsa_status_t create_queues(hsa_agent_t agent, struct gt_amd_queue_request *requests, uint32_t count) {
  gt_amd_queues_create *create = (gt_amd_queues_create *)real[QUEUE_CREATE_SLOT];
  if (!requests || !count) return create(agent, requests, count);
  // Another version may have another size.
  for (uint32_t i = 0; i < count; i++) {
    if (requests[i].version != GT_AMD_QUEUE_REQUEST_VERSION) return create(agent, requests, count);
  }
  hsa_status_t first = HSA_STATUS_SUCCESS;
  for (struct gt_amd_queue_request *r = requests; r < requests + count; r++) {
    bool takes_packets = r->engine == GT_AMD_COMPUTE_ENGINE && r->bytes % sizeof(union gt_aql_packet) == 0;
    hsa_status_t status = takes_packets ? gt_hsa_queues_create(create, agent, r) : create(agent, r, 1);
    if (first == HSA_STATUS_SUCCESS) first = status;
  }
  return first;
}

static hsa_status_t signal_semaphore(hsa_queue_t *queue, uint64_t semaphore, uint64_t value) {
  return ((use_semaphore *)real[SIGNAL_SEMAPHORE_SLOT])(gt_hsa_back_of(queue), semaphore, value);
}

static hsa_status_t wait_semaphore(hsa_queue_t *queue, uint64_t semaphore, uint64_t value) {
  return ((use_semaphore *)real[WAIT_SEMAPHORE_SLOT])(gt_hsa_back_of(queue), semaphore, value);
}

void gt_hsa_newer_add_hooks(const struct gt_hsa_version *version, gt_code *slots, size_t count) {
  enum { STEP_WITH_QUEUE_CREATE = 16 };
  static const gt_code hooks[GT_LENGTH(real)] = {
      [BATCH_COPY_SLOT] = (gt_code)copy_batch,
      [QUEUE_CREATE_SLOT] = (gt_code)create_queues,
      [SIGNAL_SEMAPHORE_SLOT] = (gt_code)signal_semaphore,
      [WAIT_SEMAPHORE_SLOT] = (gt_code)wait_semaphore,
  };
  if (version->step < STEP_WITH_QUEUE_CREATE) return;
  for (size_t i = 0; i < count && i < GT_LENGTH(hooks); i++) {
    if (!hooks[i] || !slots[i] || slots[i] == hooks[i]) continue;
    real[i] = slots[i];
    __atomic_store_n(&slots[i], hooks[i], __ATOMIC_RELEASE);
  }
}
