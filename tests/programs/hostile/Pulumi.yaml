name: hostile
runtime: wasm
