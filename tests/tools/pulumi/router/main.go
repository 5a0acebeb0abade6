// Command router is a language host made of two others, for the conformance suite of a language that has its own SDK.
//
// Usage: router STAND_IN_ADDRESS SANDBOX_ADDRESS OPTIONS
//
// The stand-in for Pulumi's host generates, packs and installs. Wardian's plugin reports what a project depends on, and
// runs it with OPTIONS, a JSON object, in place of the project's runtime options. The router prints its port.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"net"
	"os"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"
)

type router struct {
	pulumirpc.UnimplementedLanguageRuntimeServer
	standIn pulumirpc.LanguageRuntimeClient
	sandbox pulumirpc.LanguageRuntimeClient
	options *structpb.Struct
}

func (r router) GenerateProject(
	ctx context.Context, request *pulumirpc.GenerateProjectRequest,
) (*pulumirpc.GenerateProjectResponse, error) {
	return r.standIn.GenerateProject(ctx, request)
}

func (r router) GeneratePackage(
	ctx context.Context, request *pulumirpc.GeneratePackageRequest,
) (*pulumirpc.GeneratePackageResponse, error) {
	return r.standIn.GeneratePackage(ctx, request)
}

func (r router) Pack(ctx context.Context, request *pulumirpc.PackRequest) (*pulumirpc.PackResponse, error) {
	return r.standIn.Pack(ctx, request)
}

func (r router) InstallDependencies(
	request *pulumirpc.InstallDependenciesRequest, output pulumirpc.LanguageRuntime_InstallDependenciesServer,
) error {
	progress, err := r.standIn.InstallDependencies(output.Context(), request)
	if err != nil {
		return err
	}
	for {
		message, err := progress.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := output.Send(message); err != nil {
			return err
		}
	}
}

func (r router) GetPluginInfo(ctx context.Context, request *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return r.sandbox.GetPluginInfo(ctx, request)
}

func (r router) GetProgramDependencies(
	ctx context.Context, request *pulumirpc.GetProgramDependenciesRequest,
) (*pulumirpc.GetProgramDependenciesResponse, error) {
	request.Info.Options = r.options
	return r.sandbox.GetProgramDependencies(ctx, request)
}

func (r router) GetRequiredPackages(
	ctx context.Context, request *pulumirpc.GetRequiredPackagesRequest,
) (*pulumirpc.GetRequiredPackagesResponse, error) {
	request.Info.Options = r.options
	return r.sandbox.GetRequiredPackages(ctx, request)
}

func (r router) Run(ctx context.Context, request *pulumirpc.RunRequest) (*pulumirpc.RunResponse, error) {
	request.Info.Options = r.options
	return r.sandbox.Run(ctx, request)
}

func connect(address string) pulumirpc.LanguageRuntimeClient {
	connection, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		log.Fatal(err)
	}
	return pulumirpc.NewLanguageRuntimeClient(connection)
}

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: router STAND_IN_ADDRESS SANDBOX_ADDRESS OPTIONS")
	}
	service := router{standIn: connect(os.Args[1]), sandbox: connect(os.Args[2]), options: &structpb.Struct{}}
	if err := service.options.UnmarshalJSON([]byte(os.Args[3])); err != nil {
		log.Fatalf("OPTIONS is not a JSON object: %v", err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(listener.Addr().(*net.TCPAddr).Port)
	server := grpc.NewServer(grpc.MaxRecvMsgSize(math.MaxInt32))
	pulumirpc.RegisterLanguageRuntimeServer(server, service)
	log.Fatal(server.Serve(listener))
}
