#define _GNU_SOURCE
#include "common/agent/buffers.h"

#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "common/agent/file.h"
#include "common/agent/loss.h"
#include "common/agent/salvager.h"

static struct gt_file file;
static struct gt_buffers_header *header;
static uint32_t ring_count;

// On these, a store into allocated space cannot fail. A copy-on-write or network file system may answer it with SIGBUS.
static bool safe_to_map(const char *path) {
  enum { XFS = 0x58465342, OVERLAY = 0x794c7630 };
  struct statfs fs;
  return statfs(path, &fs) == 0 &&
         (fs.f_type == EXT4_SUPER_MAGIC || fs.f_type == XFS || fs.f_type == TMPFS_MAGIC || fs.f_type == OVERLAY);
}

static void *map(off_t offset, size_t size) {
  struct stat status;
  int fd = gt_file_use(&file, &status);
  if (fd < 0 || fallocate(fd, 0, offset, (off_t)size) != 0) return NULL;
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);
  return memory == MAP_FAILED ? NULL : memory;
}

static bool create(const char *trace_path, uint64_t id) {
  file.mode = 0400;  // Truncating it would give the program SIGBUS. For that reason its name is a hidden one too.
  if (!gt_file_create(&file)) return false;
  // The mapping keeps the lock, even if the program closes the descriptor.
  if (flock(file.fd, LOCK_EX | LOCK_NB) != 0 || !(header = map(0, GT_PAGE))) {
    gt_buffers_remove();
    return false;
  }
  header->id = id;
  snprintf(header->trace_path, sizeof header->trace_path, "%s", trace_path);
  header->file = (struct gt_file_header){{'G', 'P', 'U', 'T', 'R', 'B', 'U', 'F'}, GT_FORMAT_VERSION, 0};
  gt_loss_keep_in(header->lost);
  return true;
}

const char *gt_buffers_create(const char *trace_path, uint64_t id) {
  const char *name = strrchr(trace_path, '/') + 1;
  snprintf(file.path, sizeof file.path, "%.*s.%s.buffers", (int)(name - trace_path), trace_path, name);
  if (safe_to_map(trace_path) && create(trace_path, id)) return file.path;
  snprintf(file.path, sizeof file.path, "/dev/shm/gputrace-%016" PRIx64 ".buffers", id);
  if (!create(trace_path, id)) return "";
  gt_salvager_start(file.path);
  return file.path;
}

struct gt_ring *gt_buffers_add_ring(void) {
  struct gt_ring *ring = map(GT_BLOCK_BYTES + (off_t)ring_count * GT_RING_STRIDE, sizeof *ring);
  if (!ring && (ring = gt_map(sizeof *ring)) && header) header->partial = 1;
  if (ring) ring->stream = ring_count++;
  return ring;
}

void gt_buffers_remove(void) {
  if (file.exists) unlink(file.path);
  gt_file_forget(&file);
}

void gt_buffers_disown(void *mapping, size_t size) {
  (void)mmap(mapping, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0);
}

void gt_buffers_forked(void) {
  gt_loss_keep_in(NULL);
  if (header) gt_buffers_disown(header, GT_PAGE);
  header = NULL;
  ring_count = 0;
  gt_file_forget(&file);
}
