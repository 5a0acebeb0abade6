name: leaks
description: A stack that can be broken in six ways, to show each report.
runtime: wasm
