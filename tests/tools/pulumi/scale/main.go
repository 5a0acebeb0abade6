// Command scale is examples/scale written with Pulumi's Go SDK, for the benchmark.
package main

import (
	"fmt"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

func main() {
	pulumi.Run(func(ctx *pulumi.Context) error {
		shape, _ := ctx.GetConfig(ctx.Project() + ":shape")
		digits, _ := ctx.GetConfig(ctx.Project() + ":count")
		count, err := strconv.Atoi(digits)
		if err != nil {
			return err
		}

		var last *pulumi.Stash
		for index := range count {
			name := fmt.Sprintf("item-%d", index)
			var input pulumi.Input
			if shape == "chain" && last != nil {
				input = last.Output
			} else {
				tags := pulumi.StringMap{"a": pulumi.String("1"), "b": pulumi.String("2")}
				input = pulumi.Map{"index": pulumi.Int(index), "name": pulumi.String(name), "tags": tags}
			}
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
