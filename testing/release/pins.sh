#!/usr/bin/env bash
# Spoils each kind of checksum in turn, and requires that a release is refused. Without the pinned C toolchain, a
# development build must work with the host's, and say so.
# shellcheck source=testing/release/checks.sh
source "$(dirname "$0")/checks.sh"

# spoil FILE PATTERN: changes the checksum that follows the pattern, and undoes earlier changes.
spoil() {
  git checkout --quiet .
  sed -Ei "s|($2).{8}|\100000000|" "$1"
  ! git diff --quiet
}

refused() {
  if tools/bazel/run build --nobuild --config=release //tools/dist:linux-amd64 &>"$scratch/log"; then
    echo "a release was not refused" >&2
    return 1
  fi
  has "$scratch/log" "$1"
}

clone "$scratch/gputrace"
(
  cd "$scratch/gputrace"
  export GPUTRACE_BUILD_CACHE=$scratch/cache
  trap 'tools/bazel/run clean --expunge' EXIT

  step "the C toolchain's sysroot"
  spoil tools/bazel/cc/x86_64-on-x86_64.lock '^sysroot[^ ]* '
  refused 'cannot install gcc-x86_64'
  tools/bazel/run build //tools/agent:files &>"$scratch/log"
  has "$scratch/log" "Building with the host's C compiler"

  step "the Go SDK"
  spoil tools/bazel/repositories.bzl '"linux-amd64": "h1:'
  refused 'golang.org/toolchain@.*: checksum is'

  step "the rules"
  spoil tools/bazel/repositories.bzl 'sum = "h1:'
  refused '(rules_go|bazel-gazelle)@.*: checksum is'

  step "a Go module"
  spoil go.sum '^github.com/spf13/cobra v[0-9.]* h1:'
  refused 'h1:00000000'
)
