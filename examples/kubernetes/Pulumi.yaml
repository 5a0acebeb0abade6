name: web-on-kubernetes
description: A web server on Kubernetes, as a deployment and a service.
runtime: wasm
