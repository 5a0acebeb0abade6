#!/usr/bin/env bash
# The archiver for the crate rquickjs-sys. The system's own cannot index WebAssembly objects.

exec "$ZIG" ar "$@"
