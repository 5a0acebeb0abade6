// Command pki is examples/pki written with Pulumi's Go SDK, for the tests that move a stack between the two.
//
// Go's language host cannot be had from a registry, so the program serves the engine itself. It prints the address to
// give to `runtime: client`, and then runs once for each deployment until it is killed.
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

type host struct {
	pulumirpc.UnimplementedLanguageRuntimeServer
}

func (host) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{}, nil
}

func (host) Run(ctx context.Context, request *pulumirpc.RunRequest) (*pulumirpc.RunResponse, error) {
	run, err := pulumi.NewContext(ctx, pulumi.RunInfo{
		Organization:     request.Organization,
		Project:          request.Project,
		Stack:            request.Stack,
		DryRun:           request.DryRun,
		Config:           request.Config,
		ConfigSecretKeys: request.ConfigSecretKeys,
		MonitorAddr:      request.MonitorAddress,
		EngineAddr:       request.Args[0],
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
