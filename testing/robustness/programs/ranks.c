// The ranks of a job. The argument is their number.
#include "testing/robustness/programs/cases.h"

CASE(works_together) {
  gpu_start();
  make_calls(1000);
  run_kernels(3);
  meet(strtoull(argument, NULL, 10));
  return 0;
}

// The others hang until the launcher ends them.
CASE(one_of_all_aborts) {
  gpu_start();
  make_calls(1000);
  if (meet(strtoull(argument, NULL, 10)) == 0) abort();
  hang();
  return 0;
}

CASE(runs_its_share) {
  gpu_start();
  run_kernels(strtoull(getenv("KERNELS"), NULL, 10));
  return 0;
}
