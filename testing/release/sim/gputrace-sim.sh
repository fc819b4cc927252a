#!/bin/sh
# Runs a command with a simulated AMD GPU and a simulated Intel GPU, each under its vendor's real runtime.
set -eu

if [ $# = 0 ]; then
  echo "usage: gputrace-sim COMMAND [ARG...]" >&2
  exit 2
fi
lib=$(realpath "$(dirname "$(realpath "$0")")/../lib/gputrace-sim")

# The thunk goes by name, as LD_PRELOAD cannot hold a path with a space.
export LD_LIBRARY_PATH="$lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
export LD_PRELOAD="libhsakmt-sim.so${LD_PRELOAD:+:$LD_PRELOAD}"
export ZE_ENABLE_ALT_DRIVERS="$lib/libze_sim.so"
export HSA_OVERRIDE_CPU_AFFINITY_DEBUG=0 # ROCr 6.1.0 can crash while it sets the affinity of a short-lived thread.
exec "$@"
