// Package standin has what the stand-ins for Pulumi's language hosts share.
package standin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"time"

	"github.com/pulumi/pulumi/pkg/v3/codegen/pcl"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
)

// A launcher exits with this status when it has already logged the program's error.
const errorWasLogged = 32

// Host answers the calls that are the same for each language.
type Host struct {
	pulumirpc.UnimplementedLanguageRuntimeServer
}

func (Host) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{}, nil
}

// Engine returns the engine's address, which is the last argument.
func Engine() string {
	if len(os.Args) < 2 {
		log.Fatalf("usage: %s [FLAGS] ENGINE_ADDRESS", filepath.Base(os.Args[0]))
	}
	return os.Args[len(os.Args)-1]
}

// Serve prints the host's port, and serves until it is interrupted.
func Serve(host pulumirpc.LanguageRuntimeServer) {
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
	pulumirpc.RegisterLanguageRuntimeServer(server, host)
	log.Fatal(server.Serve(listener))
}

// GenerateProject binds the request's program, and has generate write it.
func GenerateProject(
	request *pulumirpc.GenerateProjectRequest, generate func(workspace.Project, *pcl.Program) error,
) (*pulumirpc.GenerateProjectResponse, error) {
	var project workspace.Project
	if err := json.Unmarshal([]byte(request.Project), &project); err != nil {
		return nil, err
	}
	client, err := schema.NewLoaderClient(request.LoaderTarget)
	if err != nil {
		return nil, err
	}
	defer client.Close()

	loader := schema.NewCachedLoader(client)
	program, diagnostics, err := pcl.BindDirectory(request.SourceDirectory, loader, pcl.PreferOutputVersionedInvokes)
	if err != nil {
		return nil, err
	}
	if diagnostics.HasErrors() {
		return nil, diagnostics
	}
	return &pulumirpc.GenerateProjectResponse{}, generate(project, program)
}

// GeneratePackage binds the request's schema, and writes the files that generate makes of it.
func GeneratePackage(
	request *pulumirpc.GeneratePackageRequest,
	generate func(*schema.Package, schema.ReferenceLoader) (map[string][]byte, error),
) (*pulumirpc.GeneratePackageResponse, error) {
	var spec schema.PackageSpec
	if err := json.Unmarshal([]byte(request.Schema), &spec); err != nil {
		return nil, err
	}
	client, err := schema.NewLoaderClient(request.LoaderTarget)
	if err != nil {
		return nil, err
	}
	defer client.Close()

	loader := schema.NewCachedLoader(client)
	bound, diagnostics, err := schema.BindSpec(spec, loader, schema.ValidationOptions{AllowDanglingReferences: true})
	if err != nil {
		return nil, err
	}
	if diagnostics.HasErrors() {
		return nil, diagnostics
	}
	files, err := generate(bound, loader)
	if err != nil {
		return nil, err
	}
	return &pulumirpc.GeneratePackageResponse{}, WriteFiles(request.Directory, files)
}

// WriteFiles writes files by their paths in a directory.
func WriteFiles(directory string, files map[string][]byte) error {
	for name, content := range files {
		path := filepath.Join(directory, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// Run runs an SDK's launcher in the program's directory, with the stack's configuration in its environment. If
// STAND_IN_LONGEST_RUN is a duration, the launcher is killed after that long.
func Run(request *pulumirpc.RunRequest, launcher *exec.Cmd, variables ...string) (*pulumirpc.RunResponse, error) {
	launcher.Env = append(os.Environ(), variables...)
	if len(request.Config) > 0 {
		config, err := json.Marshal(request.Config)
		if err != nil {
			return nil, err
		}
		secretKeys, err := json.Marshal(append([]string{}, request.ConfigSecretKeys...))
		if err != nil {
			return nil, err
		}
		launcher.Env = append(launcher.Env, "PULUMI_CONFIG="+string(config))
		launcher.Env = append(launcher.Env, "PULUMI_CONFIG_SECRET_KEYS="+string(secretKeys))
	}
	launcher.Dir = request.Info.ProgramDirectory
	launcher.Stdout = os.Stdout
	launcher.Stderr = os.Stderr

	if err := launcher.Start(); err != nil {
		return nil, err
	}
	if longestRun, err := time.ParseDuration(os.Getenv("STAND_IN_LONGEST_RUN")); err == nil {
		deadline := time.AfterFunc(longestRun, func() { _ = launcher.Process.Kill() })
		defer deadline.Stop()
	}

	err := launcher.Wait()
	var exit *exec.ExitError
	switch {
	case err == nil:
		return &pulumirpc.RunResponse{}, nil
	case !errors.As(err, &exit):
		return nil, err
	case exit.ExitCode() == errorWasLogged:
		return &pulumirpc.RunResponse{Bail: true}, nil
	default:
		return &pulumirpc.RunResponse{Error: fmt.Sprintf("%s ended with %v", launcher.Args[0], exit)}, nil
	}
}

// FindUpwards returns the nearest directory, at or above start, that holds a file.
func FindUpwards(start, file string) (string, error) {
	for directory := start; ; directory = filepath.Dir(directory) {
		if _, err := os.Stat(filepath.Join(directory, file)); err == nil {
			return directory, nil
		}
		if directory == filepath.Dir(directory) {
			return "", fmt.Errorf("there is no %s in %s or above it", file, start)
		}
	}
}
