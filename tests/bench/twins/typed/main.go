// A program with a typed provider. The benchmark changes the host before each preview.
package main

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"wardian.test/tools/pulumi/sdks/random"
)

func main() {
	pulumi.Run(func(ctx *pulumi.Context) error {
		port, err := random.NewInteger(ctx, "port", &random.IntegerArgs{
			Min: pulumi.Float64(1024),
			Max: pulumi.Float64(65535),
		})
		if err != nil {
			return err
		}
		password, err := random.NewPassword(ctx, "admin", &random.PasswordArgs{Length: pulumi.Float64(24)})
		if err != nil {
			return err
		}

		ctx.Export("host", pulumi.String("EDITED"))
		ctx.Export("port", port.Result)
		ctx.Export("password", password.Result)
		return nil
	})
}
