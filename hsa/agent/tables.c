#include "hsa/agent/tables.h"

#include "common/agent/events.h"
#include "hsa/agent/newer.h"
#include "hsa/agent/tables.gen.h"

struct gt_hsa_table {
  struct gt_hsa_version version;
  gt_code slots[];
};

enum { NEWEST_ROOT_MAJOR = 3, NEWEST_TABLE_MAJOR = 2, ANY_RELEASE = INT32_MAX };
enum { SLOTS_5_2 = 48, SLOTS_5_5 = 51, SLOTS_5_6 = 55 };

#define SLOTS(table) table##_slots, GT_LENGTH(table##_slots)
#define MEMBER(root, name) ((root)->version.bytes > offsetof(struct gt_hsa_root, name) ? (root)->name : NULL)

static size_t slot_count(const struct gt_hsa_table *table) {
  return table->version.bytes > sizeof *table ? (table->version.bytes - sizeof *table) / sizeof(gt_code) : 0;
}

static bool major_is_known(const char *name, uint32_t major, uint32_t newest) {
  if (major >= 1 && major <= newest) return true;
  gt_note("HSA's %s table has the unknown major version %u, so its functions are not traced", name, major);
  return false;
}

// A runtime leaves the version of an extension's table at zero if it has not loaded the extension.
static bool is_unversioned(const struct gt_hsa_table *table) { return !table->version.major && !table->version.bytes; }

static bool is_known(const char *name, const struct gt_hsa_table *table) {
  return table && !is_unversioned(table) && major_is_known(name, table->version.major, NEWEST_TABLE_MAJOR);
}

// Under major version 1 the AMD table twice had entries put in the middle, and only its size tells. Returns the
// release whose layout it has, or 0.
static uint32_t amd_release(const struct gt_hsa_table *table) {
  if (!is_known("AMD", table)) return 0;
  size_t count = slot_count(table);
  if (table->version.major > 1) return ANY_RELEASE;
  if (count <= SLOTS_5_2) return GT_VERSION(5, 2);
  if (count == SLOTS_5_5) return GT_VERSION(5, 5);
  if (count == SLOTS_5_6) return GT_VERSION(5, 6);
  gt_note("HSA's AMD table has an unknown layout of %zu entries, so its functions are not traced", count);
  return 0;
}

static void wrap(const char *name, gt_code *slots, size_t count, const struct gt_slot *known, size_t known_count,
                 uint32_t release) {
  size_t at = 0;
  for (size_t i = 0; i < known_count && at < count; i++) {
    if (known[i].since <= release) gt_swap(known[i].op, &slots[at++]);
  }
  if (at < count) gt_note("HSA's %s table has %zu newer functions, which are not traced", name, count - at);
}

static void wrap_if_known(const char *name, struct gt_hsa_table *table, const struct gt_slot *known, size_t count) {
  if (is_known(name, table)) wrap(name, table->slots, slot_count(table), known, count, ANY_RELEASE);
}

// The runtime copies a vendor table into the caller's memory, and does not say how much of it. Asking again, into
// zeros, shows which slots it fills.
enum { VENDOR_SLOTS = 256 };

static void wrap_filled(gt_code *slots, const gt_code *filled, const struct gt_slot *known, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (filled[i]) gt_swap(known[i].op, &slots[i]);
  }
}

static bool is_vendor_table(uint16_t extension, uint16_t major) {
  return (extension == HSA_EXTENSION_AMD_LOADER && major == 1) || extension == HSA_EXTENSION_AMD_AQLPROFILE;
}

static void wrap_vendor_table(uint16_t extension, gt_code *slots, const gt_code *filled) {
  if (extension == HSA_EXTENSION_AMD_LOADER) {
    wrap_filled(slots, filled, SLOTS(hsa_ven_amd_loader_pfn_t));
  } else {
    wrap_filled(slots, filled, SLOTS(hsa_ven_amd_aqlprofile_pfn_t));
  }
}

static hsa_status_t get_table(uint16_t extension, uint16_t major, uint16_t minor, void *table) {
  hsa_status_t status = GT_REAL(hsa_system_get_extension_table)(extension, major, minor, table);
  if (status == HSA_STATUS_SUCCESS && is_vendor_table(extension, major)) {
    gt_code filled[VENDOR_SLOTS] = {0};
    GT_REAL(hsa_system_get_extension_table)(extension, major, minor, filled);
    wrap_vendor_table(extension, table, filled);
  }
  return status;
}

static hsa_status_t get_major_table(uint16_t extension, uint16_t major, size_t bytes, void *table) {
  hsa_status_t status = GT_REAL(hsa_system_get_major_extension_table)(extension, major, bytes, table);
  if (status == HSA_STATUS_SUCCESS && is_vendor_table(extension, major)) {
    gt_code filled[VENDOR_SLOTS] = {0};
    size_t whole = bytes < sizeof filled ? bytes - bytes % sizeof *filled : sizeof filled;
    GT_REAL(hsa_system_get_major_extension_table)(extension, major, whole, filled);
    wrap_vendor_table(extension, table, filled);
  }
  return status;
}

bool gt_hsa_wrap_tables(const struct gt_hsa_root *root, void (*add_hooks)(void)) {
  if (!major_is_known("root", root->version.major, NEWEST_ROOT_MAJOR)) return false;
  struct gt_hsa_table *core = MEMBER(root, core), *amd = MEMBER(root, amd), *finalizer = MEMBER(root, finalizer);
  bool core_is_known = is_known("core", core);
  uint32_t release = amd_release(amd);
  // The hooks call functions from all over both tables, as ROCm 5.2 has them.
  bool hooked = add_hooks && core_is_known && slot_count(core) >= GT_LENGTH(CoreApiTable_slots) && release &&
                slot_count(amd) >= SLOTS_5_2;
  if (hooked) add_hooks();
  if (hooked && release == ANY_RELEASE) gt_hsa_newer_add_hooks(&amd->version, amd->slots, slot_count(amd));
  GT_HOOK(hsa_system_get_extension_table, get_table);
  GT_HOOK(hsa_system_get_major_extension_table, get_major_table);

  if (core_is_known) wrap("core", core->slots, slot_count(core), SLOTS(CoreApiTable), ANY_RELEASE);
  if (release) wrap("AMD", amd->slots, slot_count(amd), SLOTS(AmdExtTable), release);
  wrap_if_known("image", MEMBER(root, image), SLOTS(ImageExtTable));
  wrap_if_known("PC sampling", MEMBER(root, pc_sampling), SLOTS(PcSamplingExtTable));
  // No release ships a finalizer, but each has the same table of stubs.
  if (finalizer && is_unversioned(finalizer)) {
    wrap("finalizer", finalizer->slots, GT_LENGTH(FinalizerExtTable_slots), SLOTS(FinalizerExtTable), ANY_RELEASE);
  } else {
    wrap_if_known("finalizer", finalizer, SLOTS(FinalizerExtTable));
  }
  return hooked;
}

bool gt_hsa_tables_are_restored(const struct gt_hsa_root *root) {
  const struct gt_hsa_table *core = root->version.major <= NEWEST_ROOT_MAJOR ? MEMBER(root, core) : NULL;
  for (size_t i = 0; core && i < slot_count(core) && i < GT_LENGTH(CoreApiTable_slots); i++) {
    if (core->slots[i] && core->slots[i] == gt_real[CoreApiTable_slots[i].op]) return true;
  }
  return false;
}
