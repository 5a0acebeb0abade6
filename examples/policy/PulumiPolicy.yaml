description: Rules for passwords and tags, and a limit on the size of a stack.
runtime: wasm
