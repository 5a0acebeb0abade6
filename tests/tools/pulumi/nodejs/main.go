// Command pulumi-language-nodejs stands in for Pulumi's language host for Node.js, which no registry publishes.
//
// Usage: pulumi-language-nodejs [FLAGS] ENGINE_ADDRESS
//
// It generates code with Pulumi's own generator, and runs programs in the `node` on PATH with the project's own
// @pulumi/pulumi. It never uses the network, so a registry's packages must be installed already, in the project or
// above it. It runs neither providers nor policy packs.
package main

import "wardian.test/tools/pulumi/standin"

type host struct {
	standin.Host
	engine string
}

func main() {
	standin.Serve(host{engine: standin.Engine()})
}
