name: shop
runtime: wasm
