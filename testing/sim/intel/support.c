// Settings, and the idioms that recur throughout the API.
#include <stdlib.h>
#include <string.h>

#include "testing/sim/device/settings.h"
#include "testing/sim/intel/driver.h"

enum { CACHE_LINE = 64, NEWEST_API_MINOR = 17 };

driver_settings settings;

__attribute__((constructor)) static void read_settings(void) {
  settings = (driver_settings){
      .devices = sim_setting("GPUTRACE_SIM_DEVICES", 1, 1, MAX_DEVICES),
      .subdevices = sim_setting("GPUTRACE_SIM_SUBDEVICES", 0, 0, MAX_SUBDEVICES),
      .api_minor = sim_setting("GPUTRACE_SIM_API_MINOR", NEWEST_API_MINOR, 1, NEWEST_API_MINOR),
      .bad_stamps = sim_setting("GPUTRACE_SIM_BAD_STAMPS", STAMPS_TRUE, STAMPS_TRUE, STAMPS_EARLY),
      .ddi_handles = sim_setting("GPUTRACE_SIM_DDI_HANDLES", 0, 0, 1),
      .instant = sim_setting("GPUTRACE_SIM_INSTANT", 0, 0, 1),
  };
}

void *allocate(size_t size) {
  size = (size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
  void *memory = aligned_alloc(CACHE_LINE, size);
  if (!memory) {
    sim_fatal("out of memory for %zu bytes", size);
  }
  return memset(memory, 0, size);
}

void *new_handle(size_t size) {
  handle_header *header = allocate(size);
  *header = tables_header();
  return header;
}

uint32_t to_fill(uint32_t *count, const void *out, uint32_t available) {
  bool wanted = out && *count;
  if (!wanted || *count > available) {
    *count = available;
  }
  return wanted ? *count : 0;
}

ze_result_t enumerate(uint32_t *count, void *out, const void *items, uint32_t available, size_t item_size) {
  if (!count) {
    return ZE_RESULT_ERROR_INVALID_NULL_POINTER;
  }
  if (to_fill(count, out, available)) {
    memcpy(out, items, *count * item_size);
  }
  return ZE_RESULT_SUCCESS;
}

ze_result_t copy_string(size_t *size, char *out, const char *text) {
  size_t needed = strlen(text) + 1;
  bool wants_text = out && *size;
  if (!wants_text || *size > needed) {
    *size = needed;
  }
  if (wants_text) {
    memcpy(out, text, *size);
  }
  return ZE_RESULT_SUCCESS;
}

void *find_extension(const void *chain, ze_structure_type_t type) {
  const ze_base_desc_t *link = chain;
  while (link && link->stype != type) {
    link = link->pNext;
  }
  return (void *)link;
}
