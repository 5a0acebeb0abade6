name: model
runtime: wasm
