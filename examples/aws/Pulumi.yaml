name: shop-on-aws
description: A network, a site, a function and its table, on AWS.
runtime:
  name: wasm
  options:
    # Each preview and up saves the zones here, and `wardian check` reads them.
    answers-dir: answers
config:
  team:
    type: string
    default: shop
