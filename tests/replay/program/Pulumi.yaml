name: recorded
runtime: wasm
