#define _GNU_SOURCE
#include "common/agent/settings.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/agent/facts.h"

struct gt_settings gt_settings;

// Reads the next "N" or "N-M" of a list.
static bool next_range(const char **list, uint64_t *first, uint64_t *last) {
  char *end;
  *first = *last = strtoull(*list, &end, 10);
  if (end == *list) return false;
  if (*end == '-') *last = strtoull(end + 1, &end, 10);
  *list = end + (*end == ',');
  return true;
}

// Not being secure_getenv would let anyone aim a set-user-id program's trace at any folder.
const char *gt_setting(const char *variable) {
  const char *value = secure_getenv(variable);
  return value ? value : "";
}

bool gt_listed(const char *variable, uint64_t number, bool if_unset) {
  const char *list = gt_setting(variable);
  if (!*list) return if_unset;
  for (uint64_t first, last; next_range(&list, &first, &last);) {
    if (first <= number && number <= last) return true;
  }
  return false;
}

// Marks the ids that a variable lists, and reports whether it is set.
static bool read_functions(const char *variable, bool listed[GT_OPS]) {
  const char *list = gt_setting(variable);
  bool is_set = *list;
  for (uint64_t first, last; next_range(&list, &first, &last);) {
    for (uint64_t id = first; id <= last && id < GT_OPS; id++) listed[id] = true;
  }
  return is_set;
}

void gt_settings_read(void) {
  struct gt_settings *s = &gt_settings;
  s->left_out = gt_rank_is_left_out();
  s->recording = snprintf(s->output, sizeof s->output, "%s", gt_setting("GPUTRACE_OUTPUT")) > 0 && !s->left_out;
  snprintf(s->command, sizeof s->command, "%s", gt_setting("GPUTRACE_COMMAND"));
  snprintf(s->launcher_host, sizeof s->launcher_host, "%s", gt_setting("GPUTRACE_LAUNCHER_HOST"));
  s->fold = !*gt_setting("GPUTRACE_NO_FOLD");
  s->time_device = !*gt_setting("GPUTRACE_NO_DEVICE");
  s->max_size = strtoull(gt_setting("GPUTRACE_MAX_SIZE"), NULL, 10);
  read_functions("GPUTRACE_SKIP", s->skipped);
  s->stacks = read_functions("GPUTRACE_STACKS", s->stacked);
}
