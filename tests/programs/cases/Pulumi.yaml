name: cases
runtime: wasm
