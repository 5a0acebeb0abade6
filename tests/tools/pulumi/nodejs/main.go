// Command pulumi-language-nodejs stands in for Pulumi's language host for Node.js, which no registry publishes.
//
// Usage: pulumi-language-nodejs [FLAGS] ENGINE_ADDRESS
//
// It generates code with Pulumi's own generator, and runs programs in the `node` on PATH with the project's own
// @pulumi/pulumi. It never uses the network, so a registry's packages must be installed already, in the project or
// above it. It runs neither providers nor policy packs.
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"net"
	"os"
	"os/signal"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
)

type host struct {
	pulumirpc.UnimplementedLanguageRuntimeServer
	engine string
}

func (host) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{}, nil
}

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: pulumi-language-nodejs [FLAGS] ENGINE_ADDRESS")
	}
	// A background job inherits SIGINT as ignored. The engine would then wait five seconds for this process to end.
	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, os.Interrupt)
	go func() {
		<-interrupted
		os.Exit(0)
	}()

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(listener.Addr().(*net.TCPAddr).Port)
	server := grpc.NewServer(grpc.MaxRecvMsgSize(math.MaxInt32))
	pulumirpc.RegisterLanguageRuntimeServer(server, host{engine: os.Args[len(os.Args)-1]})
	log.Fatal(server.Serve(listener))
}
