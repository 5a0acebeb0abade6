// Command pki is examples/pki written with Pulumi's Go SDK, for the tests that move a stack between the two.
package main

import "wardian.test/tools/pulumi/inline"

func main() {
	inline.Serve(program)
}
