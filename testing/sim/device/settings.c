#include "testing/sim/device/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

int64_t sim_setting(const char *variable, int64_t fallback, int64_t min, int64_t max) {
  const char *text = sim_setting_text(variable);
  if (!text) {
    return fallback;
  }
  char *end;
  errno = 0;
  int64_t value = strtoll(text, &end, 0);
  if (errno || *end || value < min || value > max) {
    sim_fatal("%s=%s: want an integer from %" PRId64 " to %" PRId64, variable, text, min, max);
  }
  return value;
}

const char *sim_setting_text(const char *variable) {
  const char *text = getenv(variable);
  return text && *text ? text : NULL;
}

void sim_fatal(const char *format, ...) {
  va_list args;
  va_start(args, format);
  fputs("simulated GPU: ", stderr);
  vfprintf(stderr, format, args);
  fputc('\n', stderr);
  va_end(args);
  abort();
}
