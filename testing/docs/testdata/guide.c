// The C code of the docs that is in no example stands here, to be compiled.
#include <gputrace_annotate.h>

void solve(void);

void annotate(void) {
  gputrace_range_push("solve");
  solve();
  gputrace_range_pop();
}
