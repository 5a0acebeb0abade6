// Command shim is the least that a language host can be, for the benchmark's `runtime: shim`.
//
// It runs the command in the runtime option `build`, if there is one, and then the one in `run`. The program learns of
// its deployment from the variables that Pulumi's Go SDK reads.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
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

func (host) GetRequiredPackages(
	context.Context, *pulumirpc.GetRequiredPackagesRequest,
) (*pulumirpc.GetRequiredPackagesResponse, error) {
	return &pulumirpc.GetRequiredPackagesResponse{}, nil
}

func (h host) Run(ctx context.Context, request *pulumirpc.RunRequest) (*pulumirpc.RunResponse, error) {
	config, err := json.Marshal(request.Config)
	if err != nil {
		return nil, err
	}
	environment := append(os.Environ(),
		"PULUMI_MONITOR="+request.MonitorAddress,
		"PULUMI_ENGINE="+h.engine,
		"PULUMI_ORGANIZATION="+request.Organization,
		"PULUMI_PROJECT="+request.Project,
		"PULUMI_STACK="+request.Stack,
		"PULUMI_CONFIG="+string(config),
		fmt.Sprint("PULUMI_DRY_RUN=", request.DryRun),
	)
	for _, step := range []string{"build", "run"} {
		var words []string
		for _, word := range request.GetInfo().GetOptions().GetFields()[step].GetListValue().GetValues() {
			words = append(words, word.GetStringValue())
		}
		if len(words) == 0 {
			if step == "run" {
				return &pulumirpc.RunResponse{Error: "the runtime option `run` must list a command's words"}, nil
			}
			continue
		}
		command := exec.CommandContext(ctx, words[0], words[1:]...)
		command.Dir, command.Env = request.Pwd, environment
		if output, err := command.CombinedOutput(); err != nil {
			return &pulumirpc.RunResponse{Error: fmt.Sprintf("%s: %v\n%s", words[0], err, output)}, nil
		}
	}
	return &pulumirpc.RunResponse{}, nil
}

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: pulumi-language-shim ENGINE_ADDRESS")
	}
	// A background job inherits SIGINT as ignored. The engine would then wait five seconds, on the peer's clock.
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
	server := grpc.NewServer()
	pulumirpc.RegisterLanguageRuntimeServer(server, host{engine: os.Args[len(os.Args)-1]})
	log.Fatal(server.Serve(listener))
}
