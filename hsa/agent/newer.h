// Functions that came after the API description, and that device timing cannot ignore. They are hooked, not traced.
#pragma once

#include "common/agent/base.h"
#include "hsa/agent/tables.h"
#include "tracerapi/agent/backend.h"

// Hooks those that an AMD table of major version 2 has.
void gt_hsa_newer_add_hooks(const struct gt_hsa_version *version, gt_code *slots, size_t count);
