#define _GNU_SOURCE
#include "hsa/agent/queues.h"
#include "hsa/agent/aligned_alloc.h"

#include <stdlib.h>
#include <string.h>

#include "common/agent/collector.h"
#include "common/agent/events.h"
#include "common/agent/map.h"
#include "common/agent/thread.h"
#include "hsa/agent/tables.gen.h"
#include "tracerapi/agent/tools.h"

enum { BUSY_ROUND_NS = GT_MILLISECOND, ROUND_NS = 10 * GT_MILLISECOND };

static pthread_mutex_t creation_lock;  // Guards users, and additions to the list.
static struct gt_hsa_proxy *_Atomic proxies;
static struct gt_map by_front, by_doorbell;
static struct gt_map left_alone;  // The doorbells of queues that we saw made and gave no proxy.

struct gt_hsa_proxy *gt_hsa_proxy_of(const hsa_queue_t *queue) {
  return GT_RELAXED(gt_hsa_running) ? gt_map_get(&by_front, (uint64_t)queue) : NULL;
}

// ---- Creation and destruction ----

static struct gt_hsa_proxy *take_proxy(void) {
  pthread_mutex_lock(&creation_lock);
  struct gt_hsa_proxy *proxy = proxies;
  while (proxy && proxy->users) proxy = proxy->next;
  if (!proxy && (proxy = calloc(1, sizeof *proxy))) {
    proxy->lock = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    proxy->next = proxies;
    proxies = proxy;
  }
  if (proxy) proxy->users = 1;
  pthread_mutex_unlock(&creation_lock);
  return proxy;
}

static void leave(struct gt_hsa_proxy *proxy) {
  pthread_mutex_lock(&creation_lock);
  proxy->users--;
  pthread_mutex_unlock(&creation_lock);
}

static void destroy_front(hsa_queue_t *front, hsa_signal_t doorbell) {
  gt_map_remove(&by_front, (uint64_t)front);
  gt_map_remove(&by_doorbell, doorbell.handle);
  if (front) GT_REAL(hsa_queue_destroy)(front);
  if (doorbell.handle) GT_REAL(hsa_signal_destroy)(doorbell);
}

static struct gt_amd_queue *create_front(struct gt_hsa_proxy *proxy, const hsa_queue_t *back, uint32_t size) {
  gt_hsa_mend_aligned_alloc();
  hsa_signal_t doorbell = {0};
  hsa_queue_t *queue = NULL;
  if (GT_REAL(hsa_amd_signal_create)(GT_HSA_DOORBELL_QUIET, 0, NULL, HSA_AMD_SIGNAL_AMD_GPU_ONLY, &doorbell) ||
      GT_REAL(hsa_soft_queue_create)(gt_hsa_shared_region(), size, HSA_QUEUE_TYPE_MULTI, back->features, doorbell,
                                     &queue) ||
      !gt_map_put(&by_front, (uint64_t)queue, proxy) || !gt_map_put(&by_doorbell, doorbell.handle, proxy)) {
    destroy_front(queue, doorbell);
    return NULL;
  }
  queue->type = back->type;
  queue->id = back->id;
  struct gt_amd_queue *front = (struct gt_amd_queue *)queue;
  memcpy(front->apertures_and_limits, ((const struct gt_amd_queue *)back)->apertures_and_limits,
         sizeof front->apertures_and_limits);
  return front;
}

static bool open_proxy(struct gt_hsa_proxy *proxy, struct gt_hsa_device *device, hsa_queue_t *back, uint32_t size) {
  uint64_t *back_ends = calloc(size, sizeof *back_ends);
  struct gt_amd_queue *front = back_ends ? create_front(proxy, back, size) : NULL;
  if (!front) {
    free(back_ends);
    return false;
  }
  GT_REAL(hsa_amd_profiling_set_profiler_enabled)(back, true);
  pthread_mutex_lock(&proxy->lock);
  proxy->back = back;
  proxy->back_ends = back_ends;
  proxy->ring_on_device = gt_hsa_device_holding(back->base_address);
  proxy->device = proxy->timers.device = device;
  proxy->queue = gt_define_queue(device->id, (uint64_t)front);
  proxy->profiled = proxy->rung_by_memory = proxy->overlaps = proxy->raises_signals = false;
  proxy->forwarded = proxy->announced = proxy->named = 0;
  proxy->back_write = GT_REAL(hsa_queue_load_write_index_relaxed)(back);
  proxy->back_read = GT_REAL(hsa_queue_load_read_index_relaxed)(back);
  memset(proxy->reservations, 0xff, sizeof proxy->reservations);
  proxy->front = front;
  pthread_mutex_unlock(&proxy->lock);
  gt_collector_wake();
  return true;
}

static void collect_for_good(struct gt_hsa_proxy *proxy) {
  gt_hsa_timers_collect(&proxy->timers, true);
  gt_hsa_clock_sample(&proxy->device->clock, proxy->timers.latest_stamp);
}

// With the lock held.
static void close_proxy(struct gt_hsa_proxy *proxy) {
  collect_for_good(proxy);
  gt_hsa_timers_free(&proxy->timers, true);
  destroy_front(&proxy->front->visible, proxy->front->visible.doorbell_signal);
  free(proxy->back_ends);
  proxy->front = NULL;
  proxy->back = NULL;
  proxy->back_ends = NULL;
}

static void report_error(hsa_status_t status, hsa_queue_t *back, void *data) {
  const struct gt_hsa_proxy *proxy = data;
  proxy->on_error(status, proxy->front ? &proxy->front->visible : back, proxy->on_error_data);
}

struct request {
  __typeof__(hsa_queue_create) *create;
  hsa_agent_t agent;
  uint32_t size;
  hsa_queue_type32_t type;
  hsa_queue_create_callback_t on_error;
  void *data;
  uint32_t private_bytes, group_bytes;
  gt_amd_queues_create *create_described;  // In place of create, with the rest of its request.
  const struct gt_amd_queue_request *described;
};

static hsa_status_t create_as(struct request r, hsa_queue_t **queue) {
  if (!r.described) return r.create(r.agent, r.size, r.type, r.on_error, r.data, r.private_bytes, r.group_bytes, queue);
  struct gt_amd_queue_request request = *r.described;
  request.bytes = r.size * sizeof(union gt_aql_packet);
  request.on_error = r.on_error;
  request.data = r.data;
  hsa_status_t status = r.create_described(r.agent, &request, 1);
  *queue = request.queue;
  return status;
}

static bool can_double(struct request r) {
  uint32_t least = 0, most = 0;
  GT_REAL(hsa_agent_get_info)(r.agent, HSA_AGENT_INFO_QUEUE_MIN_SIZE, &least);
  GT_REAL(hsa_agent_get_info)(r.agent, HSA_AGENT_INFO_QUEUE_MAX_SIZE, &most);
  return r.type != HSA_QUEUE_TYPE_COOPERATIVE && r.size >= least && r.size <= most / 2;
}

static struct gt_hsa_proxy *join_proxy_of(const hsa_queue_t *back) {
  struct gt_hsa_proxy *proxy = proxies;
  while (proxy && proxy->back != back) proxy = proxy->next;
  if (proxy) proxy->users++;
  return proxy;
}

// Any failure is for the caller to try again without a proxy.
static hsa_status_t create_proxied(struct request r, struct gt_hsa_device *device, hsa_queue_t **queue) {
  struct gt_hsa_proxy *proxy = take_proxy();
  if (!proxy) return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  proxy->on_error = r.on_error;
  proxy->on_error_data = r.data;
  if (r.on_error) r.on_error = report_error, r.data = proxy;
  bool doubled = can_double(r);
  r.size <<= doubled;
  hsa_queue_t *back;
  hsa_status_t status = create_as(r, &back);

  struct gt_hsa_proxy *used = NULL;
  if (status == HSA_STATUS_SUCCESS) {
    pthread_mutex_lock(&creation_lock);
    if (r.type == HSA_QUEUE_TYPE_COOPERATIVE) used = join_proxy_of(back);
    if (!used && open_proxy(proxy, device, back, back->size >> doubled)) used = proxy;
    pthread_mutex_unlock(&creation_lock);
    if (!used) GT_REAL(hsa_queue_destroy)(back);
  }
  if (used != proxy) leave(proxy);
  if (!used) return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  *queue = &used->front->visible;
  return HSA_STATUS_SUCCESS;
}

static hsa_status_t create(struct request r, hsa_queue_t **queue) {
  struct gt_hsa_device *device = GT_RELAXED(gt_hsa_running) ? gt_hsa_device_of_agent(r.agent.handle) : NULL;
  bool wanted = queue && device && (device->chosen || gt_tools_present());
  if (wanted && create_proxied(r, device, queue) == HSA_STATUS_SUCCESS) return HSA_STATUS_SUCCESS;
  hsa_status_t status = create_as(r, queue);
  if (status != HSA_STATUS_SUCCESS) return status;
  gt_map_put(&left_alone, (*queue)->doorbell_signal.handle, *queue);
  if (wanted) gt_note("there were no resources to watch an HSA queue, so its kernels are missing");
  return status;
}

#define CREATE(name)                                                                                                \
  static hsa_status_t on_##name(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,                          \
                                hsa_queue_create_callback_t on_error, void *data, uint32_t private_bytes,           \
                                uint32_t group_bytes, hsa_queue_t **queue) {                                        \
    return create(                                                                                                  \
        (struct request){GT_REAL(name), agent, size, type, on_error, data, private_bytes, group_bytes, NULL, NULL}, \
        queue);                                                                                                     \
  }
CREATE(hsa_queue_create)
CREATE(hsa_amd_queue_intercept_create)

hsa_status_t gt_hsa_queues_create(gt_amd_queues_create *real, hsa_agent_t agent, struct gt_amd_queue_request *request) {
  return create((struct request){.agent = agent,
                                 .size = request->bytes / sizeof(union gt_aql_packet),
                                 .type = request->type,
                                 .on_error = request->on_error,
                                 .data = request->data,
                                 .create_described = real,
                                 .described = request},
                &request->queue);
}

// Reports whether the caller was the last user, in which case the collector leaves the back alone from now on.
static bool let_go(struct gt_hsa_proxy *proxy) {
  pthread_mutex_lock(&creation_lock);
  bool last = proxy->users == 1;
  if (last) {
    pthread_mutex_lock(&proxy->lock);
    proxy->back = NULL;
    pthread_mutex_unlock(&proxy->lock);
  } else {
    proxy->users--;
  }
  pthread_mutex_unlock(&creation_lock);
  return last;
}

// No lock is held while the runtime waits for its handler thread, which may be in the program's code.
static hsa_status_t destroy(hsa_queue_t *queue) {
  struct gt_hsa_proxy *proxy = gt_hsa_proxy_of(queue);
  if (!proxy) return GT_REAL(hsa_queue_destroy)(queue);
  hsa_queue_t *back = proxy->back;
  bool last = let_go(proxy);
  hsa_status_t status = GT_REAL(hsa_queue_destroy)(back);
  if (last) {
    pthread_mutex_lock(&proxy->lock);
    close_proxy(proxy);
    pthread_mutex_unlock(&proxy->lock);
    leave(proxy);
  }
  return status;
}

void gt_hsa_queues_start(void) {
  creation_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  gt_hsa_forget_all(&by_front);
  gt_hsa_forget_all(&by_doorbell);
  gt_hsa_forget_all(&left_alone);
  for (struct gt_hsa_proxy *proxy; (proxy = proxies); free(proxy)) {
    proxies = proxy->next;
    gt_hsa_timers_free(&proxy->timers, false);
    free(proxy->back_ends);
  }
}

void gt_hsa_queues_stop(void) {
  for (struct gt_hsa_proxy *proxy = proxies; proxy; proxy = proxy->next) {
    if (!gt_hsa_lock(&proxy->lock, GT_HSA_FLUSH)) continue;
    if (proxy->front) close_proxy(proxy);
    pthread_mutex_unlock(&proxy->lock);
  }
}

// ---- Submission and collection ----

static void note_if_unknown_doorbell(hsa_signal_t signal) {
  static _Atomic bool noted;
  if (!signal.handle || !gt_amd_is_doorbell(signal) || gt_map_get(&left_alone, signal.handle)) return;
  if (GT_RELAXED(noted) || atomic_exchange(&noted, true)) return;
  gt_note("an HSA queue was made by a function that is not traced, so the work submitted to it is missing");
}

bool gt_hsa_queues_ring(hsa_signal_t signal, hsa_signal_value_t value) {
  struct gt_hsa_proxy *proxy = gt_map_get(&by_doorbell, signal.handle);
  if (proxy) {
    gt_hsa_proxy_ring(proxy, value);
  } else {
    note_if_unknown_doorbell(signal);
  }
  return proxy;
}

static uint64_t collect(struct gt_hsa_proxy *proxy, enum gt_hsa_occasion occasion) {
  if (occasion == GT_HSA_WAITED) {
    gt_hsa_timers_collect(&proxy->timers, true);
    return ROUND_NS;
  }
  bool busy = occasion == GT_HSA_ROUND && proxy->back && gt_hsa_proxy_poll(proxy);
  bool pausing = proxy->timers.started == proxy->started_at_last_poll;
  proxy->started_at_last_poll = proxy->timers.started;
  if (occasion == GT_HSA_FLUSH || pausing) {
    collect_for_good(proxy);
  } else {
    gt_hsa_timers_collect(&proxy->timers, true);
  }
  return busy ? BUSY_ROUND_NS : ROUND_NS;
}

uint64_t gt_hsa_queues_collect(enum gt_hsa_occasion occasion) {
  const struct gt_thread *thread = gt_current_thread;
  uint64_t pause_ns = UINT64_MAX;
  for (struct gt_hsa_proxy *proxy = proxies; proxy; proxy = proxy->next) {
    // A waiter keeps out of the way of other threads' launches.
    if (occasion == GT_HSA_WAITED && (!thread || GT_RELAXED(proxy->ringer) != thread->stream.tid)) continue;
    uint64_t wanted_ns = ROUND_NS;
    if (gt_hsa_lock(&proxy->lock, occasion)) {
      wanted_ns = proxy->front ? collect(proxy, occasion) : UINT64_MAX;
      pthread_mutex_unlock(&proxy->lock);
    }
    if (wanted_ns < pause_ns) pause_ns = wanted_ns;
  }
  return pause_ns;
}

void gt_hsa_queues_add_hooks(void) {
  GT_HOOK(hsa_queue_create, on_hsa_queue_create);
  GT_HOOK(hsa_amd_queue_intercept_create, on_hsa_amd_queue_intercept_create);
  GT_HOOK(hsa_queue_destroy, destroy);
}
