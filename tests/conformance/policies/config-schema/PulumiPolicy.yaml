runtime: wasm
