package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"wardian.test/tools/pulumi/standin"
)

// Link adds generated SDKs to the project's package.json, whose keys it also sorts.
func (host) Link(_ context.Context, request *pulumirpc.LinkRequest) (*pulumirpc.LinkResponse, error) {
	root := request.Info.RootDirectory
	var project map[string]any
	if err := readManifest(root, &project); err != nil {
		return nil, err
	}
	dependencies, ok := project["dependencies"].(map[string]any)
	if !ok {
		dependencies = map[string]any{}
		project["dependencies"] = dependencies
	}
	var instructions strings.Builder
	for _, linked := range request.Packages {
		var sdk manifest
		if err := readManifest(absolute(root, linked.Path), &sdk); err != nil {
			return nil, err
		}
		dependencies[sdk.Name] = "file:" + linked.Path
		fmt.Fprintf(&instructions, "Import the SDK from %q.\n", sdk.Name)
	}
	content, err := json.MarshalIndent(project, "", "  ")
	if err != nil {
		return nil, err
	}
	err = os.WriteFile(filepath.Join(root, "package.json"), append(content, '\n'), 0o644)
	return &pulumirpc.LinkResponse{ImportInstructions: instructions.String()}, err
}

// InstallDependencies copies local packages into node_modules, and runs no script. It leaves all other packages alone.
func (host) InstallDependencies(
	request *pulumirpc.InstallDependenciesRequest, _ pulumirpc.LanguageRuntime_InstallDependenciesServer,
) error {
	root, err := standin.FindUpwards(request.Info.ProgramDirectory, "package.json")
	if err != nil {
		return err
	}
	return copyLocalDependencies(root, filepath.Join(root, "node_modules"))
}

func copyLocalDependencies(dependent, nodeModules string) error {
	var declared manifest
	if err := readManifest(dependent, &declared); err != nil {
		return err
	}
	for name, specifier := range declared.Dependencies {
		path, isLocal := strings.CutPrefix(specifier, "file:")
		if !isLocal && !filepath.IsAbs(path) {
			continue
		}
		source := absolute(dependent, path)
		target := filepath.Join(nodeModules, name)
		if err := os.RemoveAll(target); err != nil {
			return err
		}
		if err := os.CopyFS(target, os.DirFS(source)); err != nil {
			return err
		}
		if err := copyLocalDependencies(source, nodeModules); err != nil {
			return err
		}
	}
	return nil
}

func absolute(base, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(base, path)
}
