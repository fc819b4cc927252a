// Gives the program a proxy for each GPU queue that it creates.
#pragma once

#include "hsa/agent/proxy.h"
#include "hsa/agent/timing.h"

void gt_hsa_queues_add_hooks(void);

// Makes a queue for kernels with hsa_amd_queue_create.
hsa_status_t gt_hsa_queues_create(gt_amd_queues_create *real, hsa_agent_t agent, struct gt_amd_queue_request *request);

// Forgets the queues of an earlier start of the runtime.
void gt_hsa_queues_start(void);

// Destroys what was added to the queues that remain, as the runtime shuts down.
void gt_hsa_queues_stop(void);

// Rings the signal, and reports true, if it is the doorbell of a proxy.
bool gt_hsa_queues_ring(hsa_signal_t signal, hsa_signal_value_t value);

// Reports the kernels that have finished. Returns how many nanoseconds may pass until the next round.
uint64_t gt_hsa_queues_collect(enum gt_hsa_occasion occasion);

// Returns the proxy whose front the queue is, or NULL.
struct gt_hsa_proxy *gt_hsa_proxy_of(const hsa_queue_t *queue);

// Returns the queue that the GPU reads, which is the same one if it is no proxy's front.
static inline hsa_queue_t *gt_hsa_back_of(const hsa_queue_t *queue) {
  const struct gt_hsa_proxy *proxy = gt_hsa_proxy_of(queue);
  return proxy ? proxy->back : (hsa_queue_t *)queue;
}
