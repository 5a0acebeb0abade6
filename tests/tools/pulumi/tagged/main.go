// Command tagged is a Go program that uses examples/tagger as a provider.
package main

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"wardian.test/tools/pulumi/inline"
)

// tagger stands in for the SDK that Pulumi would generate.
type tagger struct {
	pulumi.ResourceState

	Tags pulumi.StringMapOutput `pulumi:"tags"`
}

type echo struct {
	pulumi.CustomResourceState
}

// program gives the record the type in the configuration key `type`. Any but the first has the first as an alias.
func program(ctx *pulumi.Context) error {
	const firstType = "test:legacy:Echo"

	var tags tagger
	err := ctx.RegisterRemoteComponentResource("tagger:index:Tagger", "tags", pulumi.Map{
		"owner": pulumi.String("storage"),
		"tags":  pulumi.Map{"budget": pulumi.ToSecret(pulumi.String("classified"))},
	}, &tags)
	if err != nil {
		return err
	}
	ctx.Export("tags", tags.Tags)

	// Registrations race in Go, so a resource is sure to be tagged only if it waits for the tagger.
	options := []pulumi.ResourceOption{pulumi.DependsOn([]pulumi.Resource{&tags})}
	token, ok := ctx.GetConfig("tagged:type")
	if ok {
		options = append(options, pulumi.Aliases([]pulumi.Alias{{Type: pulumi.String(firstType)}}))
	} else {
		token = firstType
	}
	inputs := pulumi.Map{"tags": pulumi.Map{"tier": pulumi.String("cold")}}
	return ctx.RegisterResource(token, "record", inputs, &echo{}, options...)
}

func main() {
	inline.Serve(program)
}
