# shellcheck shell=bash
# What the slow checks share. Each works on a clone of HEAD, in a scratch folder that is removed if it passes.
set -euo pipefail

checkout=$(git rev-parse --show-toplevel)
scratch=$(mktemp -d "${TMPDIR:-/tmp}/gputrace-check.XXXXXX")
trap 'finish $?' EXIT

finish() {
  if (($1)); then
    echo "FAILED; see $scratch" >&2
  else
    chmod -R u+w "$scratch" && rm -rf "$scratch" && echo PASSED
  fi
}

step() { echo "== $*"; }

clone() { git clone --quiet --no-hardlinks "$checkout" "$1"; }

# Requires a line in a file.
has() { grep -Eq "$2" "$1" || { echo "no '$2' in:" && cat "$1" && return 1; } >&2; }
