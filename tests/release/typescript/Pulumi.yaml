name: shop
runtime:
  name: wasm
  options:
    language: nodejs
    nodeargs: --max-old-space-size=4096
    grants:
      env: [RELEASE]
      providers: [test]
    limits:
      memory: 512MiB
