name: web-on-kubernetes
description: A web server, a database, a manifest, a Helm chart and a custom resource, in three languages.
runtime:
  name: wasm
  options:
    # With `nodejs` or `python` here, that program takes over the same stack with no changes.
    language: rust
