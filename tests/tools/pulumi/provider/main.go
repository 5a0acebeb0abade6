// Command pulumi-resource-test is the provider of the package `test`, which the tests deploy with the real CLI.
// The mock engine has the same package built in, and tests/engine holds the two to each other.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
)

const version = "1.0.0"

// A server is one configured instance of the provider. The engine starts a process for each.
type server struct {
	rpc.UnimplementedResourceProviderServer
	engine string
	prefix string

	lock sync.Mutex
	// How often each Fail resource has failed in this deployment, by URN.
	failures map[string]int
}

func main() {
	if err := serve(os.Args[len(os.Args)-1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func serve(engine string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	// A test may kill the engine, and this process must not outlive it for long.
	if err := rpcutil.Healthcheck(ctx, engine, 30*time.Second, stop); err != nil {
		return err
	}
	handle, err := rpcutil.ServeWithOptions(rpcutil.ServeOptions{Init: func(grpcServer *grpc.Server) error {
		rpc.RegisterResourceProviderServer(grpcServer, &server{engine: engine, failures: map[string]int{}})
		return nil
	}})
	if err != nil {
		return err
	}
	fmt.Println(handle.Port)
	select {
	case <-ctx.Done():
		return nil
	case err := <-handle.Done:
		return err
	}
}

func (s *server) Handshake(context.Context, *rpc.ProviderHandshakeRequest) (*rpc.ProviderHandshakeResponse, error) {
	return &rpc.ProviderHandshakeResponse{
		AcceptSecrets:     true,
		AcceptResources:   true,
		AcceptOutputs:     true,
		AcceptsByteString: true,
	}, nil
}

func (s *server) GetPluginInfo(context.Context, *emptypb.Empty) (*rpc.PluginInfo, error) {
	return &rpc.PluginInfo{Version: version}, nil
}

// GetSchema describes only the Echo, which is enough to convert a program that uses this package.
func (s *server) GetSchema(context.Context, *rpc.GetSchemaRequest) (*rpc.GetSchemaResponse, error) {
	const value = `{"value": {"type": "string"}}`
	const echo = `{"inputProperties": ` + value + `, "properties": ` + value + `, "required": ["value"]}`
	const schema = `{"name": "test", "version": "` + version + `", "resources": {"test:index:Echo": ` + echo + `}}`
	return &rpc.GetSchemaResponse{Schema: schema}, nil
}

func (s *server) Configure(_ context.Context, req *rpc.ConfigureRequest) (*rpc.ConfigureResponse, error) {
	s.prefix = plain(req.GetArgs(), "prefix").GetStringValue()
	return &rpc.ConfigureResponse{
		AcceptSecrets:   true,
		AcceptResources: true,
		AcceptOutputs:   true,
		SupportsPreview: true,
	}, nil
}

// Cancel lets operations under way finish, as a provider that cannot call back a request to its cloud would.
func (s *server) Cancel(context.Context, *emptypb.Empty) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}
