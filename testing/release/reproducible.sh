#!/usr/bin/env bash
# Builds the release archives twice from nothing, in different folders, with different copies of the toolchains and under
# different umasks and time zones, and requires the same bytes.
# shellcheck source=testing/release/checks.sh
source "$(dirname "$0")/checks.sh"

for build in first second/and/deeper; do
  step "$build"
  clone "$scratch/$build/gputrace"
  (
    cd "$scratch/$build/gputrace"
    export GPUTRACE_BUILD_CACHE=$scratch/$build/cache
    trap 'tools/bazel/run clean --expunge' EXIT
    make dist
  )
  umask 077
  export TZ=UTC-13
done
diff "$scratch"/{first,second/and/deeper}/gputrace/dist/SHA256SUMS
