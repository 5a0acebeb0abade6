# Tools and build products go to $WARDIAN_DEV_CACHE (by default ~/.cache/wardian-dev), never into the checkout.
# Paths stay in the scripts, since make cannot hold one with a space.

.PHONY: help setup test conformance lint demo demo-service install dist simulate fuzz load bench cluster-test cloud-test
.NOTPARALLEL:

help:
	@echo 'make demo         deploy three examples on a local backend, with no account'
	@echo 'make demo-service start a service with four stacks, and say how to sign in to its console (PORT=n)'
	@echo 'make test         set up, then run every test (SLICE=n runs only an eighth of the slow ones)'
	@echo "make conformance  run Pulumi's conformance suite (LANGUAGE=nodejs or python; FILTER=regex; FAILED=1; SLICE=n)"
	@echo 'make lint         check formatting, clippy, go vet, ruff, mypy, ESLint and tsc'
	@echo 'make install      put release builds under PREFIX (PREFIX=~/.local; FEATURES=cluster; DESTDIR is honoured)'
	@echo 'make dist         write archives of a release build, with checksums (DIST=DIR; FEATURES=cluster)'
	@echo 'make load         load the service: 1,000 live stacks, 200 real operations, 80,000 runs'
	@echo 'make cluster-test run 100 operations on Temporal and PostgreSQL while things fail (PROFILE=release)'
	@echo 'make cloud-test   deploy with the real AWS and Kubernetes providers, on loopback (FILTER=name; PROFILE=release)'
	@echo 'make bench        time whole commands against Node.js, CPython and Go (SCENES="start flat" for some; ROUNDS=n)'
	@echo 'make simulate     run a million simulated cases, and compare 20,000 programs with the Go SDK'
	@echo 'make fuzz         run each fuzz target for ten minutes'
	@echo 'make setup        build the pinned tools that the tests use'

setup:
	@bash tests/tools/setup.sh

test: setup
	@bash tests/tools/test.sh

# Make would expand a `$` in the pattern.
conformance: export override FILTER := $(value FILTER)
conformance:
	@bash tests/tools/conformance.sh

lint:
	@bash tests/tools/lint.sh

demo:
	@bash tests/tools/demo.sh

demo-service:
	@bash tests/tools/demo-service.sh

install:
	@bash host/cli/packaging/install.sh

dist:
	@bash host/cli/packaging/dist.sh

load:
	@bash tests/tools/load.sh

cluster-test:
	@bash tests/tools/cluster-test.sh

cloud-test:
	@bash tests/tools/cloud-test.sh

simulate:
	@bash tests/tools/setup.sh wasm32-wasip2 pulumi pulumi-resource-test pulumi-go-generated
	@WARDIAN_SIMULATE=1000000 bash tests/tools/cargo.sh test --release --locked -p wardian-simulation -- --nocapture
	@WARDIAN_COMPARE=20000 bash tests/tools/cargo.sh test --workspace --locked --test cli --test differential -- \
		--nocapture the_go_sdk

bench:
	@bash tests/tools/bench.sh

fuzz:
	@bash tests/fuzz/run.sh
