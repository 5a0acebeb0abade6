package main

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// A record is a package's pulumi-plugin.json.
type record struct {
	Resource                  bool
	Name                      string
	Version                   string
	Server                    string
	Parameterization          *pulumirpc.PackageParameterization
	ExtensionParameterization *pulumirpc.PackageParameterization
}

// installed returns the paths that match a pattern in the program's own site-packages.
func installed(info *pulumirpc.ProgramInfo, pattern string) ([]string, error) {
	site, err := sitePackages(environmentOf(info))
	if err != nil {
		return nil, err
	}
	return filepath.Glob(filepath.Join(site, pattern))
}

// GetProgramDependencies always includes the transitive dependencies.
func (host) GetProgramDependencies(
	_ context.Context, request *pulumirpc.GetProgramDependenciesRequest,
) (*pulumirpc.GetProgramDependenciesResponse, error) {
	folders, err := installed(request.Info, "*.dist-info")
	response := &pulumirpc.GetProgramDependenciesResponse{}
	for _, folder := range folders {
		name, version, _ := strings.Cut(strings.TrimSuffix(filepath.Base(folder), ".dist-info"), "-")
		response.Dependencies = append(response.Dependencies, &pulumirpc.DependencyInfo{Name: name, Version: version})
	}
	return response, err
}

func (host) GetRequiredPackages(
	_ context.Context, request *pulumirpc.GetRequiredPackagesRequest,
) (*pulumirpc.GetRequiredPackagesResponse, error) {
	files, err := installed(request.Info, "*/pulumi-plugin.json")
	if err != nil {
		return nil, err
	}
	response := &pulumirpc.GetRequiredPackagesResponse{}
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		var plugin record
		if err := json.Unmarshal(content, &plugin); err != nil {
			return nil, err
		}
		if !plugin.Resource {
			continue
		}
		response.Packages = append(response.Packages, &pulumirpc.PackageDependency{
			Kind:             "resource",
			Name:             plugin.Name,
			Version:          plugin.Version,
			Server:           plugin.Server,
			Parameterization: plugin.Parameterization,
			Extension:        plugin.ExtensionParameterization,
		})
	}
	return response, nil
}
