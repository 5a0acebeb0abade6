name: scale
description: Many resources, side by side or in a chain.
runtime: wasm
