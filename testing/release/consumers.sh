#!/usr/bin/env bash
# Installs gputrace and builds on it in each documented way, deletes the sources, and then traces on the simulated GPUs.
# shellcheck source=testing/release/checks.sh
source "$(dirname "$0")/checks.sh"

module=github.com/gputrace/gputrace
workspace=$scratch/workspace
sources=$workspace/third_party/gputrace
clone "$sources"
cd "$scratch"

step "go install, from a clone"
GOBIN=$scratch/from-clone go install -C "$sources" ./tools/gputrace

step "go install, by module path"
export GOPRIVATE=$module GIT_ALLOW_PROTOCOL=file GIT_CONFIG_COUNT=1
export GIT_CONFIG_KEY_0=url.file://$sources.insteadOf GIT_CONFIG_VALUE_0=https://$module
commit=$(git -C "$sources" rev-parse HEAD)
GOBIN=$scratch/by-path go install "$module/tools/gputrace@$commit"

step "a Go module that imports tracerapi"
mkdir module
cp "$sources/examples/selftrace/main.go" module
(cd module && go mod init example.com/selftrace && go get "$module@$commit" && go build -mod=mod -o ../selftrace)

step "a Bazel workspace that depends on this one"
(
  cd "$workspace"
  for file in WORKSPACE BUILD; do cp "$sources/testing/release/testdata/workspace/$file.in" $file; done
  cp "$sources"/{.bazelversion,examples/calllog/calllog.c,examples/kernels/main.go} .
  printf '%s\n' 'common --noenable_bzlmod' 'build --compilation_mode=opt --incompatible_strict_action_env' >.bazelrc
  bazel=$sources/tools/bazel/run
  trap '$bazel clean --expunge' EXIT
  for target in //:libcalllog.so //:kernels @gputrace//testing/programs/hsa:demo; do
    $bazel build $target
    $bazel cquery --output=files $target | xargs cp -t "$scratch"
  done
  $bazel run @gputrace//tools/dist:install -- "$scratch/installed"
  $bazel run @gputrace//testing/release/sim:install -- "$scratch/sim"
)

rm -rf "$workspace" module
export PATH=$scratch/sim/bin:$PATH XDG_CACHE_HOME=$scratch/cache

step "several commands at once compile the agent once"
for rank in 1 2 3; do from-clone/gputrace env --agent-dir >dir.$rank 2>>compiling & done
wait
cmp dir.1 dir.2
cmp dir.1 dir.3
[[ $(grep -c 'compiling the agent' compiling) == 1 ]]
diff <(ls "$(<dir.1)") <(ls --ignore=SHA256SUMS installed/lib/gputrace)

step "a command from go install passes over an installed agent, which is another build's"
cp from-clone/gputrace installed/bin/from-clone
installed/bin/from-clone env --agent-dir | cmp - dir.1

for gputrace in from-clone/gputrace by-path/gputrace installed/bin/gputrace; do
  step "$gputrace demo, with no compiler"
  CC=absent gputrace-sim $gputrace demo -o "${gputrace%%/*}.trace" 2>demo.log >&2 || { cat demo.log && exit 1; }
  $gputrace dump --format jsonl "${gputrace%%/*}.trace" | grep '"kind":"copy"' >copies
  has copies '"runtime":"hsa"'
  has copies '"runtime":"levelzero"'
done

step "the Go module's program traces itself"
PATH=$scratch/by-path:$PATH gputrace-sim ./selftrace >selftrace.log
has selftrace.log 'a signal that starts at 42: HSA_STATUS_SUCCESS'
has selftrace.log 'a count of 1 drivers: ZE_RESULT_SUCCESS'

step "the workspace's tools trace a program"
gputrace-sim installed/bin/gputrace record --quiet --tool ./libcalllog.so --tool ./libkernels.so -- ./demo 2>tools.log
has tools.log '^hsa_queue_create\(.*HSA_STATUS_SUCCESS'
has kernels-*.jsonl '"duration_ns":[1-9]'
