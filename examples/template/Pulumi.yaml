# For `pulumi new`. Wardian's plugin writes the program, so that it matches the installed SDK.
name: ${PROJECT}
description: ${DESCRIPTION}
runtime: wasm
template:
  description: A Pulumi program in Rust, run as a WebAssembly component.
