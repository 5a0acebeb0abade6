name: shop
runtime:
  name: wasm
  options:
    language: python
    virtualenv: venv
    grants:
      env: [RELEASE]
      providers: [test]
    limits:
      memory: 512MiB
