// Devices, their properties and their clocks.
#define _GNU_SOURCE
#include <time.h>

#include "testing/sim/intel/driver.h"
#include "testing/sim/intel/engine.h"

#define BILLION UINT64_C(1000000000)
#define MEMORY_BYTES (UINT64_C(16) << 30)

enum {
  INTEL_VENDOR_ID = 0x8086,
  DEVICE_ID = 0x0bd5,
  DEFAULT_HZ = 19200000,
  DEFAULT_KERNEL_BITS = 32,
  EXTRA_GLOBAL_BITS = 4,
  EPOCH_STEP = 123456789,  // Sets the clocks of any two devices apart.
  MAX_GROUP_SIZE = 1024,
};

static ze_device_handle_t create_with_clocks(uint32_t number, uint32_t tile) {
  ze_device_handle_t device = new_handle(sizeof *device);
  device->number = number;
  sim_clock clock = sim_clock_start(DEFAULT_HZ, DEFAULT_KERNEL_BITS);
  clock.epoch += (uint64_t)EPOCH_STEP * (number * MAX_SUBDEVICES + tile);
  device->kernel_clock = clock;
  clock.valid_bits += EXTRA_GLOBAL_BITS;
  clock.valid_bits = clock.valid_bits < 64 ? clock.valid_bits : 64;
  device->global_clock = clock;
  return device;
}

ze_device_handle_t device_create(uint32_t number) {
  ze_device_handle_t root = create_with_clocks(number, 0);
  for (uint32_t i = 0; i < settings.subdevices; i++) {
    root->subdevices[i] = create_with_clocks(number, i);
    root->subdevices[i]->root = root;
    root->subdevices[i]->subdevice_id = i;
  }
  return root;
}

static ze_result_t get(ze_driver_handle_t driver, uint32_t *count, ze_device_handle_t *out) {
  return enumerate(count, out, driver->devices, settings.devices, sizeof *out);
}

static ze_result_t get_subdevices(ze_device_handle_t device, uint32_t *count, ze_device_handle_t *out) {
  return enumerate(count, out, device->subdevices, device->root ? 0 : settings.subdevices, sizeof *out);
}

static ze_result_t get_root(ze_device_handle_t device, ze_device_handle_t *root) {
  *root = device->root;
  return ZE_RESULT_SUCCESS;
}

// Assigns a structure of properties, and keeps the caller's type and extension chain.
#define ANSWER(out, ...) (*(out) = (__typeof__(*(out))){.stype = (out)->stype, .pNext = (out)->pNext, __VA_ARGS__})

ze_result_t device_properties(ze_device_handle_t device, ze_device_properties_t *out) {
  uint64_t hz = device->kernel_clock.hz;
  bool in_hz = out->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;
  ANSWER(out, .type = ZE_DEVICE_TYPE_GPU, .vendorId = INTEL_VENDOR_ID, .deviceId = DEVICE_ID,
         .flags = device->root ? ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE : 0, .subdeviceId = device->subdevice_id,
         .coreClockRate = 1600, .maxMemAllocSize = MEMORY_BYTES, .maxHardwareContexts = 65536, .numThreadsPerEU = 8,
         .physicalEUSimdWidth = 16, .numEUsPerSubslice = 8, .numSubslicesPerSlice = 4, .numSlices = 2,
         .timerResolution = in_hz ? hz : BILLION / hz, .timestampValidBits = device->global_clock.valid_bits,
         .kernelTimestampValidBits = device->kernel_clock.valid_bits,
         .uuid = {{'s', 'i', 'm', device->number, device->root ? device->subdevice_id + 1 : 0}},
         .name = "Simulated Intel GPU");
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_compute(UNUSED ze_device_handle_t device, ze_device_compute_properties_t *out) {
  ANSWER(out, .maxTotalGroupSize = MAX_GROUP_SIZE, .maxGroupSizeX = MAX_GROUP_SIZE, .maxGroupSizeY = MAX_GROUP_SIZE,
         .maxGroupSizeZ = MAX_GROUP_SIZE, .maxGroupCountX = UINT32_MAX, .maxGroupCountY = UINT32_MAX,
         .maxGroupCountZ = UINT32_MAX, .maxSharedLocalMemory = 65536, .numSubGroupSizes = 2, .subGroupSizes = {16, 32});
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_module(UNUSED ze_device_handle_t device, ze_device_module_properties_t *out) {
  ANSWER(out, .spirvVersionSupported = ZE_API_VERSION_1_2, .maxArgumentsSize = 2048);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_queue_groups(UNUSED ze_device_handle_t device, uint32_t *count,
                                    ze_command_queue_group_properties_t *out) {
  const uint32_t compute =
      ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS;
  for (uint32_t i = 0, n = to_fill(count, out, SIM_GROUP_COUNT); i < n; i++) {
    ANSWER(&out[i], .flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY | (i == SIM_GROUP_COPY ? 0 : compute),
           .maxMemoryFillPatternSize = MAX_PATTERN_BYTES, .numQueues = i == SIM_GROUP_COPY ? 1 : 4);
  }
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_memory(UNUSED ze_device_handle_t device, uint32_t *count, ze_device_memory_properties_t *out) {
  if (to_fill(count, out, 1)) {
    ANSWER(out, .maxClockRate = 1600, .maxBusWidth = 64, .totalSize = MEMORY_BYTES, .name = "HBM");
  }
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_memory_access(UNUSED ze_device_handle_t device, ze_device_memory_access_properties_t *out) {
  const uint32_t access = ZE_MEMORY_ACCESS_CAP_FLAG_RW;
  ANSWER(out, .hostAllocCapabilities = access, .deviceAllocCapabilities = access,
         .sharedSingleDeviceAllocCapabilities = access);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_cache(UNUSED ze_device_handle_t device, uint32_t *count, ze_device_cache_properties_t *out) {
  if (to_fill(count, out, 1)) {
    ANSWER(out, .cacheSize = 1 << 20);
  }
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_image(UNUSED ze_device_handle_t device, ze_device_image_properties_t *out) {
  ANSWER(out, .maxImageDims1D = 16384, .maxImageDims2D = 16384, .maxImageDims3D = 2048);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_pci(ze_device_handle_t device, ze_pci_ext_properties_t *out) {
  ANSWER(out, .address = {.bus = device->number + 1});
  return ZE_RESULT_SUCCESS;
}

static ze_result_t can_access_peer(UNUSED ze_device_handle_t device, UNUSED ze_device_handle_t peer,
                                   ze_bool_t *answer) {
  *answer = true;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_status(UNUSED ze_device_handle_t device) { return ZE_RESULT_SUCCESS; }

// Like Intel's driver, this gives the host's time on the raw clock.
static ze_result_t get_global_timestamps(ze_device_handle_t device, uint64_t *host_ns, uint64_t *ticks) {
  enum { DELAY_EVERY = 4, DELAY_NS = 50000 };
  static _Atomic unsigned calls;
  // As on i915, the host's clock is read second, and now and then much later.
  bool delayed = !settings.instant && ++calls % DELAY_EVERY == 0;
  *ticks = sim_clock_ticks(&device->global_clock, sim_host_ns());
  if (delayed) nanosleep(&(struct timespec){.tv_nsec = DELAY_NS}, NULL);
  struct timespec raw;
  clock_gettime(CLOCK_MONOTONIC_RAW, &raw);
  *host_ns = raw.tv_sec * BILLION + raw.tv_nsec;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t synchronize(ze_device_handle_t device) {
  ENGINE_LOCKED;
  return engine_wait_for_device(device);
}

void fill_device(tables *t) {
  t->zeDevice.pfnGet = get;
  t->zeDevice.pfnGetSubDevices = get_subdevices;
  t->zeDevice.pfnGetProperties = device_properties;
  t->zeDevice.pfnGetComputeProperties = get_compute;
  t->zeDevice.pfnGetModuleProperties = get_module;
  t->zeDevice.pfnGetCommandQueueGroupProperties = get_queue_groups;
  t->zeDevice.pfnGetMemoryProperties = get_memory;
  t->zeDevice.pfnGetMemoryAccessProperties = get_memory_access;
  t->zeDevice.pfnGetCacheProperties = get_cache;
  t->zeDevice.pfnGetImageProperties = get_image;
  t->zeDevice.pfnCanAccessPeer = can_access_peer;
  t->zeDevice.pfnGetStatus = get_status;
  t->zeDevice.pfnGetGlobalTimestamps = SINCE(t, 1, get_global_timestamps);
  t->zeDevice.pfnPciGetPropertiesExt = SINCE(t, 3, get_pci);
  t->zeDevice.pfnGetRootDevice = SINCE(t, 7, get_root);
  t->zeDevice.pfnSynchronize = SINCE(t, 14, synchronize);
}
