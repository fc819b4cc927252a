// Puts the wrappers into ROCr's dispatch tables, whichever release they are of.
#pragma once

#include "hsa/decls.gen.h"

// Heads every table.
struct gt_hsa_version {
  uint32_t major, bytes, step, reserved;
};

struct gt_hsa_table;

// The table of tables. Older releases end it early.
struct gt_hsa_root {
  struct gt_hsa_version version;
  struct gt_hsa_table *core, *amd, *finalizer, *image, *tools, *pc_sampling;
};

// Wraps the slots that lie within each table's size, and notes each table that it does not understand and so leaves
// alone. If add_hooks is not NULL and the core and AMD tables are understood, it calls that first and returns true.
bool gt_hsa_wrap_tables(const struct gt_hsa_root *root, void (*add_hooks)(void));

// Reports whether the runtime has put its own functions back, as it does when it shuts down.
bool gt_hsa_tables_are_restored(const struct gt_hsa_root *root);
