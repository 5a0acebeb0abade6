name: tagger
description: One component that tags every resource in the stack.
runtime: wasm
