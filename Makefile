# Every target does its own set-up. CONTRIBUTING.md says what that takes and where it goes.

BAZEL := tools/bazel/run
SETUP := tools/bazel/setup
PREFIX ?= $(HOME)/.local
ABSOLUTE_PREFIX = "$$(realpath -ms -- "$(patsubst ~/%,$(HOME)/%,$(PREFIX))")"

.PHONY: test test-spark test-kills test-sanitizers test-endurance demo bench install install-sim dist check-dist check-install check-reproducible check-fresh generate lint fmt

test:
	@$(SETUP) //...
	$(BAZEL) test $(ARGS) //...

test-spark:
	$(BAZEL) test $(ARGS) //testing/exports/spark:spark_test

test-kills:
	$(BAZEL) test $(ARGS) //testing/robustness:kills_test

test-sanitizers:
	$(BAZEL) test $(ARGS) $(patsubst %,//testing/robustness:%_test,asan tsan ubsan)

test-endurance:
	$(BAZEL) test $(ARGS) $(patsubst %,//testing/%:ten_million_launches_test,hsa levelzero)

demo:
	@$(SETUP) //testing/demo
	$(BAZEL) run //testing/demo

bench:
	@$(SETUP) //testing/bench
	$(BAZEL) run //testing/bench -- $(ARGS)

install:
	@$(SETUP) //tools/dist:install
	$(BAZEL) run //tools/dist:install -- $(ABSOLUTE_PREFIX)

install-sim:
	@$(SETUP) //testing/release/sim:install
	$(BAZEL) run //testing/release/sim:install -- $(ABSOLUTE_PREFIX)

dist:
	@$(SETUP) --config=release //tools/dist
	$(BAZEL) run --config=release //tools/dist

check-dist:
	@$(SETUP) --config=release //testing/release/cross:cross_test
	$(BAZEL) test --config=release //testing/release:release_test //testing/release/cross:cross_test

check-install:
	testing/release/consumers.sh

check-reproducible:
	testing/release/pins.sh
	testing/release/reproducible.sh

check-fresh:
	testing/release/fresh.sh demo test

generate:
	go run ./tools/apigen generate
	$(BAZEL) run //tools/dist/recipe:update
	go run ./tools/gputrace reference >docs/commands.md

lint:
	tools/bazel/lint check

fmt:
	tools/bazel/lint format
