// Settings of a simulated GPU, taken from GPUTRACE_SIM_* environment variables.
#ifndef GPUTRACE_TESTING_SIM_DEVICE_SETTINGS_H
#define GPUTRACE_TESTING_SIM_DEVICE_SETTINGS_H

#include <stdint.h>

// Returns the integer in `variable`, or `fallback` if it is unset or empty. Anything but an integer
// from `min` to `max` ends the process, so that a test never runs on a device it did not ask for.
int64_t sim_setting(const char *variable, int64_t fallback, int64_t min, int64_t max);

// Returns the text in `variable`, or NULL if it is unset or empty.
const char *sim_setting_text(const char *variable);

// Prints why the simulator cannot go on, and aborts.
_Noreturn void sim_fatal(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
