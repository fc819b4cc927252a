// The packet processor of a compute queue. It takes every freedom that the HSA specification gives:
// it frees a slot as soon as the packet is launched, and kernels without the barrier bit overlap
// and finish out of order.
#define _GNU_SOURCE
#include <hsa/amd_hsa_queue.h>
#include <hsa/amd_hsa_signal.h>
#include <inttypes.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "testing/sim/amd/driver.h"
#include "testing/sim/amd/events.h"
#include "testing/sim/amd/kernel.h"
#include "testing/sim/amd/memory.h"
#include "testing/sim/amd/queue.h"

#define DOORBELL_QUIET UINT64_MAX

enum { MAX_RUNNING = 8, PACKETS_PER_STEP = 256 };
enum { VENDOR_FORMAT_PM4 = 1, VENDOR_FORMAT_BARRIER_VALUE = 2, VENDOR_FORMAT_DISPATCH = 3 };

typedef union {
  uint16_t header;
  hsa_kernel_dispatch_packet_t dispatch;
  hsa_barrier_and_packet_t barrier;
  struct {
    uint16_t header;
    uint8_t format;
    hsa_signal_t signal;
    int64_t value, mask;
    uint32_t condition;
  } vendor;
  struct {
    uint8_t first[3], setup, as_plain[8];
    uint32_t count_x;
    uint16_t count_y, count_z;
    uint8_t size[3];
  } clusters;
} packet;

typedef struct {
  kernel_run run;
  char *name;  // A copy, since the program may unload the code too early.
  hsa_signal_t completion;
} running_kernel;

typedef struct {
  queue queue;
  amd_queue_t *shared;
  uint64_t announced;  // The write index when the doorbell last rang.
  uint64_t accepted;   // The first packet that the ledger has not been told of.
  running_kernel running[MAX_RUNNING];
  int running_count;
  _Alignas(64) uint64_t doorbell;  // On a cache line of its own, since the host writes it.
} aql_queue;

static packet *slot(const aql_queue *q, uint64_t index) {
  return (packet *)q->queue.ring + (index & (q->queue.ring_bytes / sizeof(packet) - 1));
}

static hsa_packet_type_t type_of(const packet *p) { return __atomic_load_n(&p->header, __ATOMIC_ACQUIRE) & 0xff; }

static bool is_kernel(const packet *p) {
  return type_of(p) == HSA_PACKET_TYPE_KERNEL_DISPATCH ||
         (type_of(p) == HSA_PACKET_TYPE_VENDOR_SPECIFIC && p->vendor.format == VENDOR_FORMAT_DISPATCH);
}

static hsa_kernel_dispatch_packet_t as_plain_dispatch(const packet *p) {
  hsa_kernel_dispatch_packet_t plain = p->dispatch;
  if (type_of(p) == HSA_PACKET_TYPE_KERNEL_DISPATCH) {
    return plain;
  }
  plain.setup = p->clusters.setup;
  plain.grid_size_x = p->clusters.count_x * p->clusters.size[0] * plain.workgroup_size_x;
  plain.grid_size_y = p->clusters.count_y * p->clusters.size[1] * plain.workgroup_size_y;
  plain.grid_size_z = p->clusters.count_z * p->clusters.size[2] * plain.workgroup_size_z;
  return plain;
}

// Returns NULL for the null handle and, as a misuse, for anything that is not a signal.
static amd_signal_t *resolve(hsa_signal_t handle) {
  amd_signal_t *signal = (amd_signal_t *)handle.handle;
  if (signal && sim_ledger_enabled() &&
      (!memory_base(handle.handle, sizeof *signal) || signal->kind != AMD_SIGNAL_KIND_USER)) {
    MISUSE("a packet names %#" PRIx64 ", which is not a signal", handle.handle);
    return NULL;
  }
  return signal;
}

static int64_t value_of(hsa_signal_t handle) {
  const amd_signal_t *signal = resolve(handle);
  return signal ? __atomic_load_n(&signal->value, __ATOMIC_ACQUIRE) : 0;
}

static void complete(const aql_queue *q, hsa_signal_t handle, const sim_work *times) {
  amd_signal_t *signal = resolve(handle);
  if (!signal) {
    return;
  }
  if (!machine.no_stamps && q->shared->queue_properties & AMD_QUEUE_PROPERTIES_ENABLE_PROFILING) {
    signal->start_ts = times->start_ticks;
    signal->end_ts = times->end_ticks;
  }
  // The signal may be destroyed the moment its value changes.
  uint32_t event = signal->event_mailbox_ptr ? signal->event_id : 0;
  __atomic_fetch_sub(&signal->value, 1, __ATOMIC_ACQ_REL);
  if (event) {
    event_raise(event);
  }
}

static bool value_barrier_is_open(const packet *p) {
  int64_t value = value_of(p->vendor.signal) & p->vendor.mask;
  switch (p->vendor.condition) {
    case HSA_SIGNAL_CONDITION_EQ:
      return value == p->vendor.value;
    case HSA_SIGNAL_CONDITION_NE:
      return value != p->vendor.value;
    case HSA_SIGNAL_CONDITION_LT:
      return value < p->vendor.value;
    default:
      return value >= p->vendor.value;
  }
}

static bool can_launch(const aql_queue *q, const packet *p) {
  hsa_packet_type_t type = type_of(p);
  if (type == HSA_PACKET_TYPE_INVALID || (q->running_count && (p->header >> HSA_PACKET_HEADER_BARRIER & 1))) {
    return false;
  }
  if (type == HSA_PACKET_TYPE_BARRIER_AND || type == HSA_PACKET_TYPE_BARRIER_OR) {
    int named = 0, met = 0;
    for (size_t i = 0; i < sizeof p->barrier.dep_signal / sizeof(hsa_signal_t); i++) {
      named += p->barrier.dep_signal[i].handle != 0;
      met += p->barrier.dep_signal[i].handle && value_of(p->barrier.dep_signal[i]) == 0;
    }
    return type == HSA_PACKET_TYPE_BARRIER_AND ? met == named : met > 0;
  }
  if (type == HSA_PACKET_TYPE_VENDOR_SPECIFIC && p->vendor.format == VENDOR_FORMAT_BARRIER_VALUE) {
    return !p->vendor.signal.handle || value_barrier_is_open(p);
  }
  return q->running_count < MAX_RUNNING;
}

static const char *describe(const aql_queue *q, const packet *p, running_kernel *kernel) {
  hsa_kernel_dispatch_packet_t plain = as_plain_dispatch(p);
  const char *fault = kernel_describe(&plain, &kernel->run);
  sim_work *work = &kernel->run.work;
  work->device = q->queue.gpu;
  work->queue = q->shared->hsa_queue.id;
  kernel->completion = p->dispatch.completion_signal;
  kernel->name = NULL;
  if (work->name && sim_ledger_enabled()) {
    const char *suffix = strrchr(work->name, '.');
    kernel->name = strndup(work->name, suffix ? (size_t)(suffix - work->name) : SIZE_MAX);
    work->name = kernel->name;
  }
  return fault;
}

static void start_kernel(aql_queue *q, const packet *p) {
  running_kernel *kernel = &q->running[q->running_count++];
  const char *fault = describe(q, p, kernel);
  if (fault) {
    MISUSE("%s", fault);
  }
  kernel->run.work.id = queue_start_accepted(&q->queue);
  schedule_work(&kernel->run.work, sim_host_ns(), kernel->run.duration_ns);
}

// Every packet but a dispatch is done the moment it is launched.
static void pass(aql_queue *q, const packet *p) {
  hsa_packet_type_t type = type_of(p);
  bool known_vendor = type == HSA_PACKET_TYPE_VENDOR_SPECIFIC &&
                      (p->vendor.format == VENDOR_FORMAT_PM4 || p->vendor.format == VENDOR_FORMAT_BARRIER_VALUE);
  if (!known_vendor && type != HSA_PACKET_TYPE_BARRIER_AND && type != HSA_PACKET_TYPE_BARRIER_OR) {
    MISUSE("a packet has the header %#x, which no GPU understands", p->header);
    return;
  }
  sim_work instant = {.device = q->queue.gpu};
  schedule_work(&instant, sim_host_ns(), 0);
  complete(q, p->barrier.completion_signal, &instant);
}

static bool retire_finished(aql_queue *q) {
  q->queue.due_ns = 0;
  if (!q->running_count) {
    return false;
  }
  uint64_t now_ns = sim_host_ns();
  int kept = 0;
  for (int i = 0; i < q->running_count; i++) {
    running_kernel *kernel = &q->running[i];
    const sim_work *work = &kernel->run.work;
    if (work->end_ns > now_ns) {
      if (!q->queue.due_ns || work->end_ns < q->queue.due_ns) {
        q->queue.due_ns = work->end_ns;
      }
      q->running[kept++] = *kernel;
      continue;
    }
    if (kernel->run.transfer.bytes) {
      transfer_perform(&kernel->run.transfer);
    }
    sim_ledger_finish(work);
    complete(q, kernel->completion, work);
    free(kernel->name);
  }
  bool retired = kept < q->running_count;
  q->running_count = kept;
  return retired;
}

static void answer_doorbell(aql_queue *q) {
  if (__atomic_load_n(&q->doorbell, __ATOMIC_RELAXED) != DOORBELL_QUIET) {
    __atomic_exchange_n(&q->doorbell, DOORBELL_QUIET, __ATOMIC_SEQ_CST);
    q->announced = __atomic_load_n(&q->shared->write_dispatch_id, __ATOMIC_SEQ_CST);
  }
}

// Returns the index of the first packet that is not ready to be launched.
static uint64_t accept_announced(aql_queue *q) {
  if (!sim_ledger_enabled()) {
    return q->announced;
  }
  uint64_t lap_end = q->shared->read_dispatch_id + q->queue.ring_bytes / sizeof(packet);
  for (; q->accepted < q->announced && q->accepted < lap_end; q->accepted++) {
    const packet *p = slot(q, q->accepted);
    hsa_packet_type_t type = type_of(p);
    if (type == HSA_PACKET_TYPE_INVALID) {
      break;
    }
    if (is_kernel(p)) {
      running_kernel kernel;
      describe(q, p, &kernel);
      queue_accept(&q->queue, kernel.run.work);
      free(kernel.name);
    }
  }
  return q->accepted;
}

static bool step(queue *base) {
  aql_queue *q = (aql_queue *)base;
  answer_doorbell(q);
  uint64_t end = accept_announced(q);
  uint64_t read = q->shared->read_dispatch_id;
  bool progressed = retire_finished(q);
  for (int i = 0; i < PACKETS_PER_STEP && read < end && can_launch(q, slot(q, read)); i++) {
    packet p = *slot(q, read);
    __atomic_store_n(&slot(q, read)->header, HSA_PACKET_TYPE_INVALID, __ATOMIC_RELAXED);
    // The runtime reuses its shaders' arguments along with their slots, so those go first.
    bool dispatch = is_kernel(&p);
    if (dispatch) {
      start_kernel(q, &p);
    }
    __atomic_store_n(&q->shared->read_dispatch_id, ++read, __ATOMIC_RELEASE);
    if (!dispatch) {
      pass(q, &p);
    }
    retire_finished(q);
    progressed = true;
  }
  return progressed;
}

queue *aql_queue_new(HsaQueueResource *resource) {
  aql_queue *q = aligned_alloc(_Alignof(aql_queue), sizeof *q);
  if (!q) {
    return NULL;
  }
  *q = (aql_queue){
      .doorbell = DOORBELL_QUIET,
      .queue.step = step,
      .shared = (amd_queue_t *)(resource->QueueRptrValue - offsetof(amd_queue_t, read_dispatch_id)),
  };
  resource->Queue_DoorBell_aql = &q->doorbell;
  return &q->queue;
}
