name: python
description: A program in Python, on the same contract as the Rust SDK.
runtime:
  name: wasm
  options:
    binary: app.wasm
