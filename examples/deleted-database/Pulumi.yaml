name: deleted-database
description: Under Node.js this program loses its database, and reports success, once `approved` is false.
runtime: wasm
