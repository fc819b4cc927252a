// What the launcher tells the agent through the environment. It is read once, when the first runtime attaches.
#pragma once

#include <limits.h>

#include "common/agent/base.h"
#include "common/agent/format.h"

struct gt_settings {
  bool left_out;     // By GPUTRACE_RANKS, so nothing else that the launcher set applies.
  bool recording;    // GPUTRACE_OUTPUT is set.
  bool fold;         // GPUTRACE_NO_FOLD is not.
  bool time_device;  // GPUTRACE_NO_DEVICE is not.
  uint64_t max_size;
  char output[PATH_MAX];
  char command[PATH_MAX], launcher_host[72];  // Either may be "".
  bool stacks;                                // Some function is stacked.
  bool skipped[GT_OPS], stacked[GT_OPS];      // By function id.
};

GT_SHARED struct gt_settings gt_settings;

void gt_settings_read(void);

// Returns a variable's value, or "".
const char *gt_setting(const char *variable);

// Reports whether a variable that holds a list such as "0-3,8" names the number. An unset one gives if_unset.
bool gt_listed(const char *variable, uint64_t number, bool if_unset);
