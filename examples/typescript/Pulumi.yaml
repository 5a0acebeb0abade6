name: typescript
description: Configuration, a secret, a component and outputs, in TypeScript.
runtime: wasm
config:
  domain:
    type: string
    default: example.com
