#define _GNU_SOURCE
#include "testing/sim/device/ledger.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "testing/sim/device/clock.h"
#include "testing/sim/device/settings.h"

static int ledger_fd = -1;
static atomic_uint_fast64_t last_id;

__attribute__((constructor)) static void open_ledger(void) {
  const char *path = sim_setting_text("GPUTRACE_SIM_LEDGER");
  if (!path) {
    return;
  }
  ledger_fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
  if (ledger_fd < 0) {
    sim_fatal("open the ledger %s: %s", path, strerror(errno));
  }
}

// An entry while it is being put together.
typedef struct {
  FILE *stream;
  char *text;
  size_t size;
} entry;

static void put_text(entry *e, const char *key, const char *text) {
  fprintf(e->stream, ",\"%s\":\"", key);
  for (const unsigned char *c = (const unsigned char *)text; c && *c; c++) {
    if (*c < ' ' || *c == '"' || *c == '\\') {
      fprintf(e->stream, "\\u%04x", *c);
    } else {
      fputc(*c, e->stream);
    }
  }
  fputc('"', e->stream);
}

static void put_number(entry *e, const char *key, uint64_t number) {
  fprintf(e->stream, ",\"%s\":%" PRIu64, key, number);
}

static void begin_entry(entry *e, const char *event, const char *runtime) {
  e->stream = open_memstream(&e->text, &e->size);
  if (!e->stream) {
    sim_fatal("start a ledger entry: %s", strerror(errno));
  }
  fprintf(e->stream, "{\"event\":\"%s\"", event);
  put_text(e, "runtime", runtime);
  put_number(e, "pid", getpid());
}

static void append_entry(entry *e) {
  fputs("}\n", e->stream);
  if (fclose(e->stream) || write(ledger_fd, e->text, e->size) != (ssize_t)e->size) {
    sim_fatal("append to the ledger: %s", strerror(errno));
  }
  free(e->text);
}

static void begin_work_entry(entry *e, const char *event, const sim_work *work) {
  begin_entry(e, event, work->runtime);
  put_number(e, "id", work->id);
  put_text(e, "kind", work->kind);
  put_text(e, "name", work->name);
  put_number(e, "device", work->device);
  put_number(e, "queue", work->queue);
  put_number(e, "bytes", work->bytes);
  put_number(e, "tag", work->tag);
}

bool sim_ledger_enabled(void) { return ledger_fd >= 0; }

void sim_ledger_accept(sim_work *work) {
  if (!sim_ledger_enabled()) {
    return;
  }
  work->id = atomic_fetch_add(&last_id, 1) + 1;
  entry e;
  begin_work_entry(&e, "accepted", work);
  put_number(&e, "accepted_ns", sim_host_ns());
  append_entry(&e);
}

void sim_ledger_finish(const sim_work *work) {
  if (!sim_ledger_enabled()) {
    return;
  }
  entry e;
  begin_work_entry(&e, "finished", work);
  put_number(&e, "start_ns", work->start_ns);
  put_number(&e, "end_ns", work->end_ns);
  put_number(&e, "start_ticks", work->start_ticks);
  put_number(&e, "end_ticks", work->end_ticks);
  append_entry(&e);
}

void sim_ledger_misuse(const char *runtime, const char *format, ...) {
  if (!sim_ledger_enabled()) {
    return;
  }
  char message[512];
  va_list args;
  va_start(args, format);
  vsnprintf(message, sizeof message, format, args);
  va_end(args);

  entry e;
  begin_entry(&e, "misuse", runtime);
  put_text(&e, "message", message);
  append_entry(&e);
}
