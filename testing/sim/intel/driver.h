// What all parts of the software driver share: settings, handles, devices and the tables.
#ifndef GPUTRACE_TESTING_SIM_INTEL_DRIVER_H
#define GPUTRACE_TESTING_SIM_INTEL_DRIVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "levelzero/decls.gen.h"
#include "testing/sim/device/clock.h"
#include "testing/sim/device/ledger.h"
#include "testing/sim/intel/control.h"
#include "testing/sim/intel/tables.h"

#define RUNTIME "levelzero"
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define UNUSED __attribute__((unused))

// Notes a breach of the specification in the ledger, and yields `result` to return for it.
#define MISUSE(result, ...) (sim_ledger_misuse(RUNTIME, __VA_ARGS__), (result))

// Returns the result of `call` unless it is success.
#define TRY(call)                     \
  do {                                \
    ze_result_t tried = (call);       \
    if (tried != ZE_RESULT_SUCCESS) { \
      return tried;                   \
    }                                 \
  } while (0)

enum { MAX_DRIVERS = 2, MAX_DEVICES = 8, MAX_SUBDEVICES = 4 };

typedef enum { STAMPS_TRUE, STAMPS_ZERO, STAMPS_REVERSED, STAMPS_EARLY } stamp_fault;

// See control.h. Constant once the library is loaded.
typedef struct {
  uint32_t devices, subdevices, api_minor;
  stamp_fault bad_stamps;
  bool ddi_handles, instant;
} driver_settings;

extern driver_settings settings;

struct _ze_driver_handle_t {
  handle_header header;
  ze_device_handle_t devices[MAX_DEVICES];
  ze_context_handle_t default_context;
};

struct _ze_device_handle_t {
  handle_header header;
  uint32_t number;  // Of the root device, across drivers.
  ze_device_handle_t root;
  ze_device_handle_t subdevices[MAX_SUBDEVICES];
  uint32_t subdevice_id;
  sim_clock kernel_clock, global_clock;
};

struct _ze_context_handle_t {
  handle_header header;
};

struct _ze_image_handle_t {
  handle_header header;
  uint32_t pixel_bytes, width, height, depth;
  uint8_t pixels[];
};

struct _ze_kernel_handle_t {
  handle_header header;
  const char *name;  // Never freed.
  uint64_t duration_ns, tag;
};

// Returns zeroed memory on cache lines of its own, to be released with free. It never fails.
void *allocate(size_t size);

// Like allocate, for an object that starts with a handle_header.
void *new_handle(size_t size);

// Settles the count of a list that a call asks for, and returns how many items to fill in.
uint32_t to_fill(uint32_t *count, const void *out, uint32_t available);

// Answers a call that asks for a count and then for that many items.
ze_result_t enumerate(uint32_t *count, void *out, const void *items, uint32_t available, size_t item_size);

// Answers a call that asks for the size of a string and then for the string.
ze_result_t copy_string(size_t *size, char *out, const char *text);

// Returns the structure of the given type in a pNext chain, or NULL.
void *find_extension(const void *chain, ze_structure_type_t type);

ze_driver_handle_t driver_at(unsigned index);
ze_device_handle_t device_create(uint32_t number);
ze_result_t device_properties(ze_device_handle_t device, ze_device_properties_t *properties);

// Takes an argument of a kernel as part of its script.
void kernel_set_argument(ze_kernel_handle_t kernel, uint32_t index, size_t size, const void *value);

#endif
