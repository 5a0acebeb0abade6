name: pki
description: A certificate authority and its certificates, written to files.
runtime: wasm
