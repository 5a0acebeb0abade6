package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"wardian.test/tools/pulumi/standin"
)

// A manifest is a package.json.
type manifest struct {
	Name         string
	Version      string
	Dependencies map[string]string
	Pulumi       struct {
		Resource                  bool
		Name                      string
		Version                   string
		Server                    string
		Parameterization          *pulumirpc.PackageParameterization
		ExtensionParameterization *pulumirpc.PackageParameterization
	}
}

// readManifest decodes the package.json in a directory.
func readManifest(directory string, decoded any) error {
	file := filepath.Join(directory, "package.json")
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(content, decoded); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}

// findPackage returns the real directory of the package that code in start would import.
func findPackage(start, name string) (string, error) {
	holder, err := standin.FindUpwards(start, filepath.Join("node_modules", name, "package.json"))
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(filepath.Join(holder, "node_modules", name))
}

// installedPackages returns the manifests of all that a program depends on, directly or not.
func installedPackages(programDirectory string) ([]manifest, error) {
	root, err := standin.FindUpwards(programDirectory, "package.json")
	if err != nil {
		return nil, err
	}
	var manifests []manifest
	directories := []string{root}
	for next := 0; next < len(directories); next++ {
		var current manifest
		if err := readManifest(directories[next], &current); err != nil {
			return nil, err
		}
		manifests = append(manifests, current)
		for _, name := range slices.Sorted(maps.Keys(current.Dependencies)) {
			directory, err := findPackage(directories[next], name)
			if err != nil {
				return nil, err
			}
			if !slices.Contains(directories, directory) {
				directories = append(directories, directory)
			}
		}
	}
	return manifests[1:], nil
}

// GetProgramDependencies always includes the transitive dependencies.
func (host) GetProgramDependencies(
	_ context.Context, request *pulumirpc.GetProgramDependenciesRequest,
) (*pulumirpc.GetProgramDependenciesResponse, error) {
	manifests, err := installedPackages(request.Info.ProgramDirectory)
	if err != nil {
		return nil, err
	}
	response := &pulumirpc.GetProgramDependenciesResponse{}
	for _, installed := range manifests {
		dependency := &pulumirpc.DependencyInfo{Name: installed.Name, Version: installed.Version}
		response.Dependencies = append(response.Dependencies, dependency)
	}
	return response, nil
}

func (host) GetRequiredPackages(
	_ context.Context, request *pulumirpc.GetRequiredPackagesRequest,
) (*pulumirpc.GetRequiredPackagesResponse, error) {
	manifests, err := installedPackages(request.Info.ProgramDirectory)
	if err != nil {
		return nil, err
	}
	response := &pulumirpc.GetRequiredPackagesResponse{}
	for _, installed := range manifests {
		plugin := installed.Pulumi
		if !plugin.Resource {
			continue
		}
		response.Packages = append(response.Packages, &pulumirpc.PackageDependency{
			Kind:             "resource",
			Name:             cmp.Or(plugin.Name, path.Base(installed.Name)),
			Version:          cmp.Or(plugin.Version, installed.Version),
			Server:           plugin.Server,
			Parameterization: plugin.Parameterization,
			Extension:        plugin.ExtensionParameterization,
		})
	}
	return response, nil
}
