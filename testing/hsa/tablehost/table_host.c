// Stands in for the releases of ROCr that cannot be run here, as far as their tables go:
//
//   table_host WAYS ROOT_MAJOR ROOT_TABLES AMD_MAJOR AMD_SLOTS IMAGE_SLOTS AQLPROFILE_SLOTS
//
// It hands its tables to the agent in each of the WAYS in turn: 'l' is OnLoad, 'r' is rocprofiler_set_api_table,
// 't' has another tool wrap hsa_init, and 's' restores the tables as a shut-down does. Then it calls every slot once,
// table by table, and requires that each call reaches the runtime once and that nothing beyond a table has changed.
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROOM = 160, CORE_SLOTS = 125, FINALIZER_SLOTS = 6, PC_SAMPLING_SLOTS = 7, STATUS_ERROR = 0x1000 };
enum { CORE, AMD, FINALIZER, IMAGE, TOOLS, PC_SAMPLING, TABLES };
enum { INIT_SLOT = 0, GET_MAJOR_TABLE_SLOT = 98, EXTENSION_AQLPROFILE = 0x202 };

typedef uint64_t word;
typedef word function(word, word, word, word, word, word, word, word, word, word, word, word);

struct version {
  uint32_t major, bytes, step, reserved;
};

static struct table {
  struct version version;
  function *slots[ROOM];
  size_t count;
} tables[TABLES], aqlprofile;

static struct {
  struct version version;
  struct table *tables[TABLES];
} root;

static unsigned runtime_calls, tool_calls;
static function *below_tool;

#define ANY_ARGUMENTS word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l

static word runtime(ANY_ARGUMENTS) {
  (void)b, (void)e, (void)f, (void)g, (void)h, (void)i, (void)j, (void)k, (void)l;
  runtime_calls++;
  if ((uint16_t)a != EXTENSION_AQLPROFILE) return STATUS_ERROR;
  size_t bytes = aqlprofile.count * sizeof(function *);
  memcpy((void *)d, aqlprofile.slots, c < bytes ? c : bytes);
  return 0;
}

static word tool(ANY_ARGUMENTS) {
  tool_calls++;
  return below_tool(a, b, c, d, e, f, g, h, i, j, k, l);
}

// The slots past the end hold a function too, as whatever follows a real table may seem to.
static void fill(struct table *table, uint32_t major, size_t count) {
  table->version = (struct version){.major = major, .bytes = sizeof table->version + count * sizeof(function *)};
  table->count = count;
  for (size_t i = 0; i < ROOM; i++) table->slots[i] = runtime;
}

static void fail(const char *what, size_t slot) {
  fprintf(stderr, "%s, at slot %zu\n", what, slot);
  exit(1);
}

static void exercise(const struct table *table, size_t count) {
  for (size_t i = 0; i < count; i++) {
    unsigned before = runtime_calls;
    // hsa_ext_program_finalize takes a large struct by value, which on arm64 is passed by its address.
    static const word directives[32];
    bool finalize = table == &tables[FINALIZER] && i == FINALIZER_SLOTS - 1;
    table->slots[i](0, 0, 0, finalize ? (word)directives : 0, 0, 0, 0, 0, 0, 0, 0, 0);
    if (runtime_calls != before + 1) fail("a call did not reach the runtime once", i);
  }
  for (size_t i = count; i < ROOM; i++) {
    if (table->slots[i] != runtime) fail("something beyond a table has changed", i);
  }
}

static void hand_over(void *agent, char way) {
  if (way == 'l') {
    ((bool (*)(void *, uint64_t, uint64_t, void *))dlsym(agent, "OnLoad"))(&root, root.version.major, 0, NULL);
  } else if (way == 'r') {
    int (*set)(const char *, uint64_t, uint64_t, void **, uint64_t) = dlsym(agent, "rocprofiler_set_api_table");
    printf("registration: %d\n", set("hsa", 0, 0, (void *[]){&root}, 1));
  } else if (way == 's') {
    for (size_t i = 0; i < TABLES * ROOM; i++) tables[i / ROOM].slots[i % ROOM] = runtime;
  } else {
    below_tool = tables[CORE].slots[INIT_SLOT];
    tables[CORE].slots[INIT_SLOT] = tool;
  }
}

int main(int argc, char **argv) {
  void *agent = argc == 8 ? dlopen(getenv("HSA_TOOLS_LIB"), RTLD_NOW) : NULL;
  if (!agent) fail("bad arguments, or no agent in HSA_TOOLS_LIB", 0);
  uint32_t root_major = atoi(argv[2]), major = root_major == 1 ? 1 : 2;
  size_t root_tables = atoi(argv[3]);
  root.version = (struct version){.major = root_major, .bytes = sizeof root.version + root_tables * sizeof(void *)};
  for (int i = 0; i < TABLES; i++) root.tables[i] = &tables[i];
  fill(&tables[CORE], major, CORE_SLOTS);
  fill(&tables[AMD], atoi(argv[4]), atoi(argv[5]));
  fill(&tables[FINALIZER], major, FINALIZER_SLOTS);
  tables[FINALIZER].version = (struct version){0};
  fill(&tables[IMAGE], major, atoi(argv[6]));
  fill(&tables[TOOLS], 1, 6);
  fill(&tables[PC_SAMPLING], 1, PC_SAMPLING_SLOTS);
  fill(&aqlprofile, 0, atoi(argv[7]));

  for (const char *way = argv[1]; *way; way++) hand_over(agent, *way);
  for (size_t i = 0; i < TABLES; i++) exercise(&tables[i], i < root_tables && i != TOOLS ? tables[i].count : 0);

  struct table copy;
  fill(&copy, 0, 0);
  tables[CORE].slots[GET_MAJOR_TABLE_SLOT](EXTENSION_AQLPROFILE, 2, sizeof copy.slots, (word)copy.slots, 0, 0, 0, 0, 0,
                                           0, 0, 0);
  exercise(&copy, aqlprofile.count);
  printf("other tool: %u calls\n", tool_calls);
  return 0;
}
