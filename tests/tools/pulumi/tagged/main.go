// Command tagged is a Go program that uses examples/tagger as a provider.
//
// Like pki, it serves the engine itself, and prints the address to give to `runtime: client`.
package main

import (
	"context"
	"fmt"
	"log"
	"net"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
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

type host struct {
	pulumirpc.UnimplementedLanguageRuntimeServer
}

func (host) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{}, nil
}

func (host) Run(ctx context.Context, request *pulumirpc.RunRequest) (*pulumirpc.RunResponse, error) {
	run, err := pulumi.NewContext(ctx, pulumi.RunInfo{
		Project:     request.Project,
		Stack:       request.Stack,
		DryRun:      request.DryRun,
		Config:      request.Config,
		MonitorAddr: request.MonitorAddress,
		EngineAddr:  request.Args[0],
	})
	if err != nil {
		return nil, err
	}
	defer run.Close()
	return &pulumirpc.RunResponse{}, pulumi.RunWithContext(run, program)
}

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(listener.Addr())
	server := grpc.NewServer()
	pulumirpc.RegisterLanguageRuntimeServer(server, host{})
	log.Fatal(server.Serve(listener))
}
