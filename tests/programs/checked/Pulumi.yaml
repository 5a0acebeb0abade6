name: checked
runtime: wasm
config:
  replicas: 2
