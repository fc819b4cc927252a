// Makes and drives queues as HIP does after ROCm 7.0, and prints what must not change under tracing.
#include <sched.h>
#include <stdio.h>
#include <string.h>

#include "testing/programs/hsa/support/newer.h"
#include "testing/programs/hsa/support/packets.h"

enum { KERNELS = 200 };

static uint64_t *address_of(hsa_queue_t *queue, int attribute) {
  uint64_t *address;
  CHECK(newer_queue_get_info(queue, attribute, &address));
  return address;
}

static void launch_by_addresses(hsa_queue_t *queue, packet kernel) {
  uint64_t *doorbell = address_of(queue, INFO_DOORBELL), *read = address_of(queue, INFO_READ_INDEX),
           *write = address_of(queue, INFO_WRITE_INDEX);
  hsa_signal_t done = signal_new(1);
  for (int i = 0; i <= KERNELS; i++) {
    uint64_t index = __atomic_fetch_add(write, 1, __ATOMIC_RELAXED);
    while (index - __atomic_load_n(read, __ATOMIC_ACQUIRE) >= queue->size) sched_yield();
    queue_fill(queue, index, i < KERNELS ? kernel : barrier_packet(NO_SIGNAL, done));
    __atomic_store_n(doorbell, index, __ATOMIC_RELEASE);
  }
  signal_consume(done);
}

// The same grid, as clusters of two by two workgroups.
static packet in_clusters(packet p) {
  enum { EXTENDED_DISPATCH = 3 };
  struct {
    uint32_t count_x;
    uint16_t count_y, count_z;
    uint8_t size[3], hint;
  } clusters = {GRID_X / WORKGROUP_X / 2, GRID_Y / WORKGROUP_Y / 2, 1, {2, 2, 1}, 0};
  memcpy(&p.dispatch.grid_size_x, &clusters, sizeof clusters);
  p.dispatch.header = (p.dispatch.header & ~0xff) | HSA_PACKET_TYPE_VENDOR_SPECIFIC;
  p.dispatch.setup = p.dispatch.setup << 8 | EXTENDED_DISPATCH;
  return p;
}

int main(void) {
  CHECK(hsa_init());
  gpu g = gpu_find(0);
  queue_request requests[] = {{.bytes = 64 * 64}, {.bytes = 100 * 64}, {.bytes = 128 * 64}};
  for (size_t i = 0; i < COUNT(requests); i++) requests[i].version = 1;
  printf("status %#x\n", newer_queues_create(g.agent, requests, COUNT(requests)));
  for (queue_request *r = requests; r < requests + COUNT(requests); r++) {
    printf("asked for %u bytes, got %u packets\n", r->bytes, r->queue ? r->queue->size : 0);
  }
  hsa_queue_t *first = requests[0].queue, *last = requests[2].queue;
  CHECK(newer_queue_wait_semaphore(first));
  fprintf(stderr, "metadata ring: %s\n", address_of(first, INFO_METADATA_RING) ? "yes" : "no");

  launch_by_addresses(first, dispatch_packet(kernel_load(&g, "direct"), script_new(&g, 1000, 0), NO_SIGNAL));
  hsa_signal_t done = signal_new(1);
  queue_submit(last, in_clusters(dispatch_packet(kernel_load(&g, "clustered"), script_new(&g, 1000, 0), done)));
  signal_await(done);
  hsa_signal_store_relaxed(done, 1);
  CHECK(newer_batch_copy(&(batched_copy){.completion = done}, 1));
  signal_consume(done);

  CHECK(hsa_queue_destroy(first));
  CHECK(hsa_queue_destroy(last));
  CHECK(hsa_shut_down());
  return 0;
}
