#include "hsa/agent/proxy.h"

#include <string.h>

#include "common/agent/clock.h"
#include "common/agent/thread.h"
#include "hsa/agent/kernels.h"
#include "hsa/agent/tables.gen.h"
#include "hsa/agent/watches.h"

#define SET_RELAXED(variable, value) atomic_store_explicit(&(variable), (value), memory_order_relaxed)

enum {
  BARRIER_BIT = 1 << HSA_PACKET_HEADER_BARRIER,
  RELEASE_FENCE_BITS = 3 << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE,
};

// The call, and its thread, that a kernel is joined to.
struct launcher {
  uint64_t correlation, external;
  uint32_t tid;
};

static struct launcher current_launcher(void) {
  const struct gt_thread *thread = gt_thread();
  if (!thread) return (struct launcher){0};
  return (struct launcher){thread->correlation, gt_thread_external(thread), thread->stream.tid};
}

static struct gt_hsa_reservation *reservation_of(struct gt_hsa_proxy *proxy, uint64_t index) {
  return &proxy->reservations[index % GT_LENGTH(proxy->reservations)];
}

void gt_hsa_proxy_reserve(struct gt_hsa_proxy *proxy, uint64_t index, uint64_t count) {
  struct launcher caller = current_launcher();
  bool untraced = gt_current_thread && GT_RELAXED(gt_current_thread->tracing.running);
  for (uint64_t i = 0; i < count && i < GT_LENGTH(proxy->reservations); i++) {
    struct gt_hsa_reservation *reservation = reservation_of(proxy, index + i);
    SET_RELAXED(reservation->index, index + i);
    SET_RELAXED(reservation->correlation, caller.correlation);
    SET_RELAXED(reservation->external, caller.external);
    SET_RELAXED(reservation->tid, caller.tid);
    SET_RELAXED(reservation->rung, false);
    SET_RELAXED(reservation->untraced, untraced);
  }
}

// A kernel belongs to the doorbell call of the thread that wrote it. If another thread's doorbell comes first, the only
// call of the writer's that exists is the one that reserved the index.
static struct launcher launcher_of(struct gt_hsa_proxy *proxy, uint64_t index, struct launcher ringer) {
  const struct gt_hsa_reservation *r = reservation_of(proxy, index);
  if (GT_RELAXED(r->index) != index || (GT_RELAXED(r->tid) == ringer.tid && !GT_RELAXED(r->rung))) return ringer;
  return (struct launcher){GT_RELAXED(r->correlation), GT_RELAXED(r->external), GT_RELAXED(r->tid)};
}

// Keeps the doorbell call for the ringer's packets that could not be forwarded yet.
static void claim(struct gt_hsa_proxy *proxy, uint64_t first, uint64_t end, struct launcher ringer) {
  for (uint64_t index = first; index < end; index++) {
    struct gt_hsa_reservation *r = reservation_of(proxy, index);
    if (GT_RELAXED(r->index) != index || GT_RELAXED(r->tid) != ringer.tid || GT_RELAXED(r->rung)) continue;
    SET_RELAXED(r->correlation, ringer.correlation);
    SET_RELAXED(r->rung, true);
  }
}

static union gt_aql_packet *slot_of(const hsa_queue_t *queue, uint64_t index) {
  return (union gt_aql_packet *)queue->base_address + (index & (queue->size - 1));
}

// Stores to device memory are write-combined, and a release store does not keep those in order.
static void drain_stores(void) {
#if defined(__x86_64__)
  __builtin_ia32_sfence();
#else
  __sync_synchronize();
#endif
}

GT_INLINE void put(struct gt_hsa_proxy *proxy, const union gt_aql_packet *packet, hsa_signal_t completion) {
  union gt_aql_packet *slot = slot_of(proxy->back, proxy->back_write++);
  size_t first = sizeof packet->first_word;
  memcpy((char *)slot + first, (const char *)packet + first, sizeof *packet - first - sizeof completion);
  slot->dispatch.completion_signal = completion;
  if (GT_UNLIKELY(proxy->ring_on_device)) drain_stores();
  __atomic_store_n(&slot->first_word, packet->first_word, __ATOMIC_RELEASE);
}

// The GPU itself completes the program's signal, by a barrier behind the kernel. A kernel that was free to overlap
// earlier ones must not now wait for them, so its barrier waits for it alone.
static void put_completion(struct gt_hsa_proxy *proxy, const hsa_kernel_dispatch_packet_t *kernel,
                           struct gt_hsa_timer *timer) {
  timer->awaited = !(kernel->header & BARRIER_BIT);
  union gt_aql_packet barrier = {
      .barrier = {.header = HSA_PACKET_TYPE_BARRIER_AND | (kernel->header & (BARRIER_BIT | RELEASE_FENCE_BITS)),
                  .dep_signal = {timer->awaited ? timer->substitute->signal : (hsa_signal_t){0}}}};
  gt_hsa_answer_from(kernel->completion_signal, GT_RELAXED(proxy->profiled) ? timer->substitute : NULL);
  put(proxy, &barrier, kernel->completion_signal);
}

struct launch {
  struct gt_hsa_proxy *proxy;
  const union gt_aql_packet *packet;
  struct launcher launcher;
};

GT_INLINE void describe(struct gt_work *work, const struct launch *launch) {
  const hsa_kernel_dispatch_packet_t *p = &launch->packet->dispatch;
  work->kind = GT_KERNEL;
  work->queue = launch->proxy->queue;
  work->correlation = launch->launcher.correlation;
  work->kernel = gt_hsa_kernel(p->kernel_object, launch->proxy->device);
  work->grid[0] = p->grid_size_x, work->grid[1] = p->grid_size_y, work->grid[2] = p->grid_size_z;
  work->group[0] = p->workgroup_size_x, work->group[1] = p->workgroup_size_y, work->group[2] = p->workgroup_size_z;
  if (GT_UNLIKELY(gt_aql_has_clusters(launch->packet->first_word))) {
    const struct gt_amd_cluster_dispatch *c = &launch->packet->clusters;
    const uint64_t counts[] = {c->count_x, c->count_y, c->count_z};
    for (int i = 0; i < 3; i++) work->grid[i] = counts[i] * c->size[i] * work->group[i];
  }
  work->shared_bytes = p->group_segment_size;
  work->private_bytes = p->private_segment_size;
}

GT_INLINE void submit(struct gt_work *work, const struct launch *launch) {
  describe(work, launch);
  gt_work_submit(work);
  work->tid = launch->launcher.tid;
  work->external = launch->launcher.external;
}

static bool may_overlap(uint32_t first_word) { return gt_aql_is_kernel(first_word) && !(first_word & BARRIER_BIT); }

// A barrier behind a kernel holds up those that were free to overlap it. So in a queue that has any such, a kernel
// keeps its signal if no other work has it, and the times are read from there.
static bool keeps_signal(struct gt_hsa_proxy *proxy, const union gt_aql_packet *packet) {
  proxy->overlaps |= may_overlap(packet->first_word);
  if (!packet->dispatch.completion_signal.handle || proxy->raises_signals) return false;
  const union gt_aql_packet *next = slot_of(&proxy->front->visible, GT_RELAXED(proxy->forwarded) + 1);
  proxy->overlaps |= may_overlap(__atomic_load_n(&next->first_word, __ATOMIC_RELAXED));
  return proxy->overlaps && GT_RELAXED(gt_amd_signal(packet->dispatch.completion_signal)->value) == 1;
}

static void put_unchanged(struct gt_hsa_proxy *proxy, const union gt_aql_packet *packet) {
  if (packet->dispatch.completion_signal.handle) gt_hsa_answer_from(packet->dispatch.completion_signal, NULL);
  put(proxy, packet, packet->dispatch.completion_signal);
}

static void watch_own_signal(const struct launch *launch, bool may_borrow) {
  struct gt_work work;
  submit(&work, launch);
  hsa_signal_t signal = launch->packet->dispatch.completion_signal;
  struct gt_hsa_watch *watch = may_borrow ? gt_hsa_watch(&work, launch->proxy->device, &signal) : NULL;
  if (watch) {
    gt_hsa_watch_confirm(watch, true);
  } else {
    gt_hsa_lose(&work, GT_HSA_NO_SIGNAL);
  }
}

static void put_kernel(void *data) {
  const struct launch *launch = data;
  struct gt_hsa_proxy *proxy = launch->proxy;
  const union gt_aql_packet *packet = launch->packet;
  if (!GT_RELAXED(gt_device_timed) || !proxy->device->chosen) return put_unchanged(proxy, packet);
  bool keeps = keeps_signal(proxy, packet);
  struct gt_hsa_timer *timer = keeps ? NULL : gt_hsa_timer_start(&proxy->timers);
  if (!timer) {
    watch_own_signal(launch, keeps);
    return put_unchanged(proxy, packet);
  }
  submit(&timer->work, launch);
  put(proxy, packet, timer->substitute->signal);
  if (packet->dispatch.completion_signal.handle) put_completion(proxy, &packet->dispatch, timer);
}

static void announce_kernel(struct launch *launch) {
  struct gt_work work;
  describe(&work, launch);
  union gt_operation_params params = {.launch = {.name = work.kernel->name,
                                                 .device = work.queue.device,
                                                 .queue = work.queue.handle,
                                                 .packet = launch->packet}};
  memcpy(params.launch.grid, work.grid, sizeof work.grid);
  memcpy(params.launch.group, work.group, sizeof work.group);
  gt_announce(GPUTRACE_KERNEL_LAUNCH, &params, work.correlation, put_kernel, launch);
}

static bool is_untraced(struct gt_hsa_proxy *proxy, uint64_t index) {
  const struct gt_hsa_reservation *r = reservation_of(proxy, index);
  return GT_RELAXED(r->index) == index && GT_RELAXED(r->untraced);
}

static void put_packet(struct gt_hsa_proxy *proxy, const union gt_aql_packet *packet, uint64_t index,
                       struct launcher ringer) {
  if (!gt_hsa_give_back(packet->dispatch.completion_signal)) proxy->raises_signals = true;
  if (!gt_aql_is_kernel(packet->first_word)) return put_unchanged(proxy, packet);
  struct launch launch = {proxy, packet, launcher_of(proxy, index, ringer)};
  if (GT_UNLIKELY(GT_RELAXED(gt_subscribers[GPUTRACE_KERNEL_LAUNCH])) && !is_untraced(proxy, index)) {
    announce_kernel(&launch);
  } else {
    put_kernel(&launch);
  }
}

uint64_t gt_hsa_proxy_read_index(struct gt_hsa_proxy *proxy) {
  struct gt_amd_queue *front = proxy->front;
  uint64_t seen = GT_ACQUIRE(front->read_index), forwarded = GT_ACQUIRE(proxy->forwarded);
  if (seen >= forwarded) return seen;
  uint64_t back_read = GT_REAL(hsa_queue_load_read_index_scacquire)(proxy->back), read = seen;
  while (read < forwarded &&
         __atomic_load_n(&proxy->back_ends[read & (front->visible.size - 1)], __ATOMIC_RELAXED) <= back_read) {
    read++;
  }
  // If another thread has moved the index, the slots just read may have been filled again.
  return read == seen || atomic_compare_exchange_strong(&front->read_index, &seen, read) ? read : seen;
}

static bool has_room(struct gt_hsa_proxy *proxy, uint64_t index) {
  enum { MOST_PACKETS = 2 };
  uint32_t size = proxy->front->visible.size;
  if (index - GT_RELAXED(proxy->front->read_index) >= size && index - gt_hsa_proxy_read_index(proxy) >= size) {
    return false;
  }
  if (proxy->back_write + MOST_PACKETS - proxy->back_read <= proxy->back->size) return true;
  proxy->back_read = GT_REAL(hsa_queue_load_read_index_scacquire)(proxy->back);
  return proxy->back_write + MOST_PACKETS - proxy->back_read <= proxy->back->size;
}

// Returns the thread that reserved an index and has not rung for it, or 0.
static uint32_t silent_writer(struct gt_hsa_proxy *proxy, uint64_t index) {
  const struct gt_hsa_reservation *r = reservation_of(proxy, index);
  return GT_RELAXED(r->index) == index && !GT_RELAXED(r->rung) ? GT_RELAXED(r->tid) : 0;
}

// HIP 6.1 and 6.2 copy a graph's packets into the ring header first, and their streams share queues. So another
// thread's packet may look whole before it is. It is left until a doorbell names it or a later one, and then its writer
// gets the time that a GPU would take to answer.
static bool await_writer(struct gt_hsa_proxy *proxy, uint64_t index) {
  enum { DOORBELL_LATENCY_NS = 2000 };
  uint32_t writer = silent_writer(proxy, index);
  if (GT_LIKELY(writer == GT_RELAXED(proxy->ringer)) || !writer) return true;
  if (index >= proxy->named) return false;
  if (silent_writer(proxy, index + 1) == writer) return true;  // It has moved on.
  for (uint64_t start = gt_monotonic_ns(); gt_monotonic_ns() - start < DOORBELL_LATENCY_NS;) continue;
  return true;
}

static void forward(struct gt_hsa_proxy *proxy, struct launcher ringer) {
  const hsa_queue_t *front = &proxy->front->visible;
  uint64_t first = proxy->back_write;
  for (uint64_t index = GT_RELAXED(proxy->forwarded); index < proxy->announced; index++) {
    union gt_aql_packet *slot = slot_of(front, index);
    if (gt_aql_type(__atomic_load_n(&slot->first_word, __ATOMIC_ACQUIRE)) == HSA_PACKET_TYPE_INVALID) break;
    if (!has_room(proxy, index) || !await_writer(proxy, index)) break;
    put_packet(proxy, slot, index, ringer);
    __atomic_store_n(&slot->first_word, HSA_PACKET_TYPE_INVALID, __ATOMIC_RELAXED);
    __atomic_store_n(&proxy->back_ends[index & (front->size - 1)], proxy->back_write, __ATOMIC_RELAXED);
    GT_PUBLISH(proxy->forwarded, index + 1);
  }
  if (proxy->back_write == first) return;
  if (GT_UNLIKELY(proxy->ring_on_device)) {  // Over PCIe, only a read shows that the packets have arrived.
    drain_stores();
    (void)*(volatile uint32_t *)&slot_of(proxy->back, proxy->back_write - 1)->first_word;
  }
  GT_REAL(hsa_queue_store_write_index_screlease)(proxy->back, proxy->back_write);
  GT_REAL(hsa_signal_store_screlease)(proxy->back->doorbell_signal, proxy->back_write - 1);
}

void gt_hsa_proxy_ring(struct gt_hsa_proxy *proxy, uint64_t last_index) {
  struct launcher ringer = current_launcher();
  bool nested = pthread_mutex_lock(&proxy->lock) != 0;  // Then the outer call forwards it.
  uint64_t earlier = proxy->announced;
  proxy->announced = GT_ACQUIRE(proxy->front->write_index);
  uint64_t named = last_index < proxy->announced ? last_index + 1 : proxy->announced;
  if (named > proxy->named) proxy->named = named;
  SET_RELAXED(proxy->ringer, ringer.tid);
  if (!nested) forward(proxy, ringer);
  uint64_t forwarded = GT_RELAXED(proxy->forwarded);
  if (GT_UNLIKELY(forwarded <= last_index && last_index < proxy->announced)) {
    uint64_t first = earlier < last_index ? earlier : last_index;
    claim(proxy, first > forwarded ? first : forwarded, last_index + 1, ringer);
  }
  if (!nested) pthread_mutex_unlock(&proxy->lock);
}

bool gt_hsa_proxy_poll(struct gt_hsa_proxy *proxy) {
  _Atomic int64_t *doorbell = &gt_amd_signal(proxy->front->visible.doorbell_signal)->value;
  if (atomic_exchange(doorbell, GT_HSA_DOORBELL_QUIET) != GT_HSA_DOORBELL_QUIET) {
    proxy->rung_by_memory = true;
    proxy->named = proxy->announced = GT_ACQUIRE(proxy->front->write_index);
  }
  bool muted = gt_mute(false);  // Tools are told of every launch.
  forward(proxy, (struct launcher){0});
  gt_mute(muted);
  uint64_t unread = proxy->announced - gt_hsa_proxy_read_index(proxy);
  return proxy->rung_by_memory || GT_RELAXED(proxy->forwarded) < proxy->announced ||
         unread > proxy->front->visible.size / 2;
}
