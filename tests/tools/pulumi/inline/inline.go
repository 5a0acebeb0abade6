// Package inline lets a Go program serve the engine itself, since Go's language host cannot be had from a registry.
package inline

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
	program pulumi.RunFunc
}

func (host) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{}, nil
}

func (h host) Run(ctx context.Context, request *pulumirpc.RunRequest) (*pulumirpc.RunResponse, error) {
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
	return &pulumirpc.RunResponse{}, pulumi.RunWithContext(run, h.program)
}

// Serve prints the address to give to `runtime: client`, and runs the program for each deployment until it is killed.
func Serve(program pulumi.RunFunc) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(listener.Addr())
	server := grpc.NewServer()
	pulumirpc.RegisterLanguageRuntimeServer(server, host{program: program})
	log.Fatal(server.Serve(listener))
}
