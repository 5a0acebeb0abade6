name: hello
description: Configuration, a secret, a component and outputs.
runtime: wasm
