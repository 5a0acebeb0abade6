name: python
description: Configuration, a secret, a component and outputs, in Python.
runtime:
  name: wasm
  options:
    virtualenv: venv
config:
  domain:
    type: string
    default: example.com
