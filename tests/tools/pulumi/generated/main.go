// Command generated runs the program that its configuration holds as data, with Pulumi's Go SDK.
// It is the other side of tests/differential, and reads the JSON of tests/programs/generated.
package main

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"

	"wardian.test/tools/pulumi/inline"
)

type declaration struct {
	ID                        int
	Kind, Token, Name         string
	ValueOf                   *int
	IsSecret, HasSecretOutput bool

	Parent, Provider, DeletedWith *int
	Providers, DependsOn          []int
	Protect, RetainOnDelete       *bool
	Aliases                       []former
	HasTransform                  bool

	Body []declaration
}

type former struct {
	Name, Token *string
	Parent      *int
	HadNoParent bool
}

type custom struct {
	pulumi.CustomResourceState
	Value pulumi.StringOutput `pulumi:"value"`
}

type remote struct {
	pulumi.ResourceState
	Value pulumi.StringOutput `pulumi:"value"`
}

type component struct{ pulumi.ResourceState }

type provider struct{ pulumi.ProviderResourceState }

type interpreter struct {
	ctx       *pulumi.Context
	resources map[int]pulumi.Resource
	values    map[int]pulumi.StringOutput
}

func main() {
	inline.Serve(func(ctx *pulumi.Context) error {
		var program []declaration
		text, _ := ctx.GetConfig(ctx.Project() + ":program")
		if err := json.Unmarshal([]byte(text), &program); err != nil {
			return err
		}
		run := interpreter{ctx, map[int]pulumi.Resource{}, map[int]pulumi.StringOutput{}}
		return run.block(program, nil)
	})
}

func (run interpreter) block(declarations []declaration, owner *int) error {
	for _, declared := range declarations {
		if declared.Parent == nil {
			declared.Parent = owner
		}
		resource, err := run.declare(declared)
		if err != nil {
			return err
		}
		run.resources[declared.ID] = resource
		// Go lists a dependency's children on another goroutine, so later children would race to be among them.
		if _, err := internals.UnsafeAwaitOutput(run.ctx.Context(), resource.URN()); err != nil {
			return err
		}
		if err := run.block(declared.Body, &declared.ID); err != nil {
			return err
		}
	}
	return nil
}

func (run interpreter) declare(declared declaration) (pulumi.Resource, error) {
	token, name, options := declared.Token, declared.Name, run.options(declared)
	inputs := pulumi.Map{"value": run.value(declared)}
	switch declared.Kind {
	case "component":
		resource := &component{}
		return resource, run.ctx.RegisterComponentResource(token, name, resource, options...)
	case "provider":
		resource, prefix := &provider{}, pulumi.String(fmt.Sprintf("p%d", declared.ID))
		return resource, run.ctx.RegisterResource(
			"pulumi:providers:"+token, name, pulumi.Map{"prefix": prefix}, resource, options...)
	case "remote":
		resource := &remote{}
		err := run.ctx.RegisterRemoteComponentResource(token, name, inputs, resource, options...)
		run.values[declared.ID] = resource.Value
		return resource, err
	case "read":
		resource := &custom{}
		err := run.ctx.ReadResource(token, name, pulumi.ID("found"), inputs, resource, options...)
		run.values[declared.ID] = resource.Value
		return resource, err
	default:
		resource := &custom{}
		err := run.ctx.RegisterResource(token, name, inputs, resource, options...)
		run.values[declared.ID] = resource.Value
		return resource, err
	}
}

func (run interpreter) value(declared declaration) pulumi.Input {
	var value pulumi.Input = pulumi.String("v")
	if declared.ValueOf != nil {
		value = run.values[*declared.ValueOf]
	}
	if declared.IsSecret {
		return pulumi.ToSecret(value)
	}
	return value
}

func (run interpreter) options(declared declaration) []pulumi.ResourceOption {
	var options []pulumi.ResourceOption
	if declared.Parent != nil {
		options = append(options, pulumi.Parent(run.resources[*declared.Parent]))
	}
	for _, id := range declared.Providers {
		options = append(options, pulumi.Providers(run.resources[id].(*provider)))
	}
	if declared.Provider != nil {
		options = append(options, pulumi.Provider(run.resources[*declared.Provider].(*provider)))
	}
	for _, id := range declared.DependsOn {
		options = append(options, pulumi.DependsOn([]pulumi.Resource{run.resources[id]}))
	}
	if declared.Protect != nil {
		options = append(options, pulumi.Protect(*declared.Protect))
	}
	if declared.RetainOnDelete != nil {
		options = append(options, pulumi.RetainOnDelete(*declared.RetainOnDelete))
	}
	if declared.DeletedWith != nil {
		options = append(options, pulumi.DeletedWith(run.resources[*declared.DeletedWith]))
	}
	if declared.HasSecretOutput {
		options = append(options, pulumi.AdditionalSecretOutputs([]string{"value"}))
	}
	for _, was := range declared.Aliases {
		options = append(options, pulumi.Aliases([]pulumi.Alias{run.alias(was)}))
	}
	if declared.HasTransform {
		options = append(options, pulumi.Transforms([]pulumi.ResourceTransform{run.transform(declared.ID)}))
	}
	return options
}

func (run interpreter) alias(was former) pulumi.Alias {
	var alias pulumi.Alias
	if was.Name != nil {
		alias.Name = pulumi.String(*was.Name)
	}
	if was.Token != nil {
		alias.Type = pulumi.String(*was.Token)
	}
	if was.Parent != nil {
		alias.Parent = run.resources[*was.Parent]
	}
	if was.HadNoParent {
		alias.NoParent = pulumi.Bool(true)
	}
	return alias
}

func (run interpreter) transform(id int) pulumi.ResourceTransform {
	return func(_ context.Context, args *pulumi.ResourceTransformArgs) *pulumi.ResourceTransformResult {
		_ = run.ctx.Log.Info(fmt.Sprintf("<%s> is transformed by %d", args.Name, id), nil)
		return nil
	}
}
