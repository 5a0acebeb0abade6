package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// The SDK's launcher exits with this status when it has already logged the program's error.
const errorWasLogged = 32

// Run starts the SDK's own launcher. That checks types unless PULUMI_NODEJS_TRANSPILE_ONLY is `true`.
func (h host) Run(ctx context.Context, request *pulumirpc.RunRequest) (*pulumirpc.RunResponse, error) {
	arguments, err := nodeArguments(request, h.engine)
	if err != nil {
		return nil, err
	}
	environment, err := nodeEnvironment(request)
	if err != nil {
		return nil, err
	}
	node := exec.CommandContext(ctx, "node", arguments...)
	node.Dir = request.Info.ProgramDirectory
	node.Env = environment
	node.Stdout = os.Stdout
	node.Stderr = os.Stderr

	err = node.Run()
	var exit *exec.ExitError
	switch {
	case err == nil:
		return &pulumirpc.RunResponse{}, nil
	case !errors.As(err, &exit):
		return nil, err
	case exit.ExitCode() == errorWasLogged:
		return &pulumirpc.RunResponse{Bail: true}, nil
	default:
		return &pulumirpc.RunResponse{Error: fmt.Sprintf("node ended with %v", exit)}, nil
	}
}

func nodeArguments(request *pulumirpc.RunRequest, engine string) ([]string, error) {
	sdk, err := findPackage(request.Info.ProgramDirectory, "@pulumi/pulumi")
	if err != nil {
		return nil, err
	}
	// Unlike Pulumi's host, this does not interpret quotes in the option.
	arguments := strings.Fields(request.Info.Options.GetFields()["nodeargs"].GetStringValue())
	arguments = append(arguments,
		filepath.Join(sdk, "cmd", "run"),
		"--monitor", request.MonitorAddress,
		"--engine", engine,
		"--organization", request.Organization,
		"--project", request.Project,
		"--stack", request.Stack,
		"--root-directory", request.Info.RootDirectory,
		"--pwd", request.Pwd,
		fmt.Sprint("--parallel=", request.Parallel),
	)
	if request.DryRun {
		arguments = append(arguments, "--dry-run")
	}
	arguments = append(arguments, request.Info.EntryPoint)
	return append(arguments, request.Args...), nil
}

func nodeEnvironment(request *pulumirpc.RunRequest) ([]string, error) {
	environment := os.Environ()
	if len(request.Config) > 0 {
		config, err := json.Marshal(request.Config)
		if err != nil {
			return nil, err
		}
		secretKeys, err := json.Marshal(append([]string{}, request.ConfigSecretKeys...))
		if err != nil {
			return nil, err
		}
		environment = append(environment, "PULUMI_CONFIG="+string(config))
		environment = append(environment, "PULUMI_CONFIG_SECRET_KEYS="+string(secretKeys))
	}
	options := request.Info.Options.GetFields()
	if typescript, isSet := options["typescript"]; !isSet || typescript.GetBoolValue() {
		environment = append(environment, "PULUMI_NODEJS_TYPESCRIPT=true")
	}
	if tsconfig, isSet := options["tsconfig"]; isSet {
		environment = append(environment, "PULUMI_NODEJS_TSCONFIG_PATH="+tsconfig.GetStringValue())
	}
	return environment, nil
}
