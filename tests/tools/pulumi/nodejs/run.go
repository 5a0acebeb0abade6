package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"wardian.test/tools/pulumi/standin"
)

// Run starts the SDK's own launcher. That checks types unless PULUMI_NODEJS_TRANSPILE_ONLY is `true`.
func (h host) Run(ctx context.Context, request *pulumirpc.RunRequest) (*pulumirpc.RunResponse, error) {
	arguments, err := nodeArguments(request, h.engine)
	if err != nil {
		return nil, err
	}
	return standin.Run(request, exec.CommandContext(ctx, "node", arguments...), nodeVariables(request)...)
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

func nodeVariables(request *pulumirpc.RunRequest) []string {
	var environment []string
	options := request.Info.Options.GetFields()
	if typescript, isSet := options["typescript"]; !isSet || typescript.GetBoolValue() {
		environment = append(environment, "PULUMI_NODEJS_TYPESCRIPT=true")
	}
	if tsconfig, isSet := options["tsconfig"]; isSet {
		environment = append(environment, "PULUMI_NODEJS_TSCONFIG_PATH="+tsconfig.GetStringValue())
	}
	return environment
}
