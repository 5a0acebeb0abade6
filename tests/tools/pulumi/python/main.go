// Command pulumi-language-python stands in for Pulumi's language host for Python, which no registry publishes.
//
// Usage: pulumi-language-python [FLAGS] ENGINE_ADDRESS
//
// It generates code with Pulumi's own generator, and runs programs with Pulumi's own launcher, which must be beside it.
// It never uses the network, so a registry's packages must be installed already. It runs neither providers nor policy
// packs.
package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"wardian.test/tools/pulumi/standin"
)

type host struct {
	standin.Host
	engine string
}

func main() {
	standin.Serve(host{engine: standin.Engine()})
}

// environmentOf returns the directory of a program's virtual environment.
func environmentOf(info *pulumirpc.ProgramInfo) string {
	directory := cmp.Or(info.Options.GetFields()["virtualenv"].GetStringValue(), "venv")
	if filepath.IsAbs(directory) {
		return directory
	}
	return filepath.Join(info.RootDirectory, directory)
}

func (h host) Run(ctx context.Context, request *pulumirpc.RunRequest) (*pulumirpc.RunResponse, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	launcher := exec.CommandContext(ctx, filepath.Join(environmentOf(request.Info), "bin", "python"),
		"-u", self+"-exec",
		"--monitor", request.MonitorAddress,
		"--engine", h.engine,
		"--organization", request.Organization,
		"--project", request.Project,
		"--stack", request.Stack,
		"--root_directory", request.Info.RootDirectory,
		"--pwd", request.Pwd,
		fmt.Sprint("--parallel=", request.Parallel),
		fmt.Sprint("--dry_run=", request.DryRun),
		request.Info.EntryPoint,
	)
	return standin.Run(request, launcher)
}
