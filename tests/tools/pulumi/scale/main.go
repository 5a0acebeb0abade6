// Command scale is examples/scale written with Pulumi's Go SDK, for the benchmark.
package main

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"
)

func main() {
	pulumi.Run(func(ctx *pulumi.Context) error {
		settings := config.New(ctx, "")
		chain := settings.Get("shape") == "chain"

		var last *pulumi.Stash
		for index := range settings.RequireInt("count") {
			name := fmt.Sprintf("item-%d", index)
			var input pulumi.Input
			if chain && last != nil {
				input = last.Output
			} else {
				tags := pulumi.StringMap{"a": pulumi.String("1"), "b": pulumi.String("2")}
				input = pulumi.Map{"index": pulumi.Int(index), "name": pulumi.String(name), "tags": tags}
			}
			var err error
			if last, err = pulumi.NewStash(ctx, name, &pulumi.StashArgs{Input: input}); err != nil {
				return err
			}
		}
		if last != nil {
			ctx.Export("last", last.Output)
		}
		return nil
	})
}
