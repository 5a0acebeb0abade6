// Command pulumi-resource-instant is a provider of any package that does nothing, and does it at once. The benchmark
// installs it as `aws`, so that a command's time is the engine's and the language's.
package main

import (
	"context"
	"fmt"
	"log"
	"net"
	"os"
	"os/signal"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"
)

// The engine warns of a plugin that is older than a program asks for.
const version = "999.0.0"

type provider struct {
	rpc.UnimplementedResourceProviderServer
}

func main() {
	// A background job inherits SIGINT as ignored. The engine would then wait five seconds for this process to end.
	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, os.Interrupt)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(listener.Addr().(*net.TCPAddr).Port)
	server := grpc.NewServer()
	rpc.RegisterResourceProviderServer(server, provider{})
	go func() { log.Fatal(server.Serve(listener)) }()
	<-interrupted
}

func (provider) GetPluginInfo(context.Context, *emptypb.Empty) (*rpc.PluginInfo, error) {
	return &rpc.PluginInfo{Version: version}, nil
}

func (provider) Configure(context.Context, *rpc.ConfigureRequest) (*rpc.ConfigureResponse, error) {
	return &rpc.ConfigureResponse{AcceptSecrets: true, SupportsPreview: true}, nil
}

func (provider) Check(_ context.Context, request *rpc.CheckRequest) (*rpc.CheckResponse, error) {
	return &rpc.CheckResponse{Inputs: request.News}, nil
}

// Diff leaves the comparison of the inputs to the engine.
func (provider) Diff(context.Context, *rpc.DiffRequest) (*rpc.DiffResponse, error) {
	return &rpc.DiffResponse{}, nil
}

func (provider) Create(_ context.Context, request *rpc.CreateRequest) (*rpc.CreateResponse, error) {
	return &rpc.CreateResponse{Id: request.Name, Properties: outputs(request.Name, request.Properties)}, nil
}

func (provider) Update(_ context.Context, request *rpc.UpdateRequest) (*rpc.UpdateResponse, error) {
	return &rpc.UpdateResponse{Properties: outputs(request.Name, request.News)}, nil
}

func (provider) Delete(context.Context, *rpc.DeleteRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}

func (provider) Cancel(context.Context, *emptypb.Empty) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}

// outputs returns a resource's inputs, with an ARN.
func outputs(name string, inputs *structpb.Struct) *structpb.Struct {
	fields := map[string]*structpb.Value{"arn": structpb.NewStringValue("arn:aws:instant:::" + name)}
	for key, value := range inputs.GetFields() {
		fields[key] = value
	}
	return &structpb.Struct{Fields: fields}
}
