// The one thread that runs every queue of every GPU. A doorbell is a plain store, so it polls:
// without pause while there is work, and ever more rarely while there is none.
#define _GNU_SOURCE
#include <hsakmt.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>

#include "testing/sim/amd/driver.h"
#include "testing/sim/amd/queue.h"
#include "testing/sim/device/settings.h"
#include "testing/sim/device/thread.h"

enum { SPIN_NS = 100000, LONGEST_NAP_NS = 1000000 };

typedef struct accepted_work {
  uint64_t id;
  struct accepted_work *next;
} accepted_work;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int contenders;  // Host threads that want `lock`, which a busy engine would starve.
static queue *queues;
static bool engine_running;

void queue_accept(queue *q, sim_work work) {
  accepted_work *accepted = malloc(sizeof *accepted);
  if (!accepted) {
    sim_fatal("out of memory");
  }
  sim_ledger_accept(&work);
  *accepted = (accepted_work){.id = work.id};
  *(q->oldest ? &q->newest->next : &q->oldest) = accepted;
  q->newest = accepted;
}

uint64_t queue_start_accepted(queue *q) {
  accepted_work *accepted = q->oldest;
  if (!accepted) {
    return 0;
  }
  uint64_t id = accepted->id;
  q->oldest = accepted->next;
  free(accepted);
  return id;
}

static void lock_from_host(void) {
  contenders++;
  pthread_mutex_lock(&lock);
  contenders--;
}

// Lets time pass, for longer the longer nothing has happened, but never past `due_ns`.
static void rest(uint64_t busy_ns, uint64_t due_ns) {
  uint64_t now_ns = sim_host_ns();
  if (now_ns < busy_ns + SPIN_NS || due_ns < now_ns + SPIN_NS) {
    sched_yield();
    return;
  }
  uint64_t nap_ns = (now_ns - busy_ns) / 4;
  nap_ns = nap_ns < LONGEST_NAP_NS ? nap_ns : LONGEST_NAP_NS;
  nap_ns = nap_ns < (due_ns - now_ns) / 2 ? nap_ns : (due_ns - now_ns) / 2;
  nanosleep(&(struct timespec){.tv_nsec = nap_ns}, NULL);
}

static void *run_engine(void *unused) {
  prctl(PR_SET_NAME, "simulated-gpu");
  uint64_t busy_ns = sim_host_ns();
  pthread_mutex_lock(&lock);
  while (queues) {
    bool busy = false;
    uint64_t due_ns = UINT64_MAX;
    for (queue *q = queues; q; q = q->next) {
      busy |= !q->suspended && q->step(q);
      due_ns = !q->suspended && q->due_ns && q->due_ns < due_ns ? q->due_ns : due_ns;
    }
    pthread_mutex_unlock(&lock);
    if (busy) {
      busy_ns = sim_host_ns();
    } else {
      rest(busy_ns, due_ns);
    }
    while (contenders) {
      sched_yield();
    }
    pthread_mutex_lock(&lock);
  }
  engine_running = false;
  pthread_mutex_unlock(&lock);
  return unused;
}

HSAKMT_STATUS hsaKmtCreateQueue(HSAuint32 node, HSA_QUEUE_TYPE type, HSAuint32 percentage, HSA_QUEUE_PRIORITY priority,
                                void *ring, HSAuint64 ring_bytes, HsaEvent *event, HsaQueueResource *resource) {
  (void)percentage, (void)priority, (void)event;
  if (node == 0 || node > machine.gpu_count) {
    return HSAKMT_STATUS_INVALID_NODE_UNIT;
  }
  if (type != HSA_QUEUE_COMPUTE_AQL && type != HSA_QUEUE_SDMA) {
    return HSAKMT_STATUS_NOT_SUPPORTED;
  }
  queue *q = type == HSA_QUEUE_SDMA ? sdma_queue_new(resource) : aql_queue_new(resource);
  if (!q) {
    return HSAKMT_STATUS_NO_MEMORY;
  }
  q->gpu = node - 1;
  q->ring = ring;
  q->ring_bytes = ring_bytes;
  resource->QueueId = (uint64_t)q;

  lock_from_host();
  q->next = queues;
  queues = q;
  if (!engine_running) {
    sim_start_thread(run_engine);
    engine_running = true;
  }
  pthread_mutex_unlock(&lock);
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS hsaKmtUpdateQueue(HSA_QUEUEID id, HSAuint32 percentage, HSA_QUEUE_PRIORITY priority, void *ring,
                                HSAuint64 ring_bytes, HsaEvent *event) {
  (void)priority, (void)ring, (void)ring_bytes, (void)event;
  lock_from_host();
  ((queue *)id)->suspended = percentage == 0;
  pthread_mutex_unlock(&lock);
  return HSAKMT_STATUS_SUCCESS;
}

// Work that the queue still holds never finishes.
HSAKMT_STATUS hsaKmtDestroyQueue(HSA_QUEUEID id) {
  lock_from_host();
  queue **link = &queues;
  while (*link && *link != (queue *)id) {
    link = &(*link)->next;
  }
  queue *q = *link;
  if (q) {
    *link = q->next;
  }
  pthread_mutex_unlock(&lock);
  if (!q) {
    return HSAKMT_STATUS_INVALID_HANDLE;
  }
  while (q->oldest) {
    queue_start_accepted(q);
  }
  free(q);
  return HSAKMT_STATUS_SUCCESS;
}
