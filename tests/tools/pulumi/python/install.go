package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"wardian.test/tools/pulumi/standin"
)

// These find a generated SDK's name and version in its setup.py or its pyproject.toml.
var (
	namePattern    = regexp.MustCompile(`(?m)(?:^  name = "|^setup\(name=')([^"']+)`)
	versionPattern = regexp.MustCompile(`(?m)^(?:  version|VERSION) = "([^"]+)`)
)

// Pack lays out a generated SDK as it would be installed.
func (host) Pack(_ context.Context, request *pulumirpc.PackRequest) (*pulumirpc.PackResponse, error) {
	manifest, err := os.ReadFile(filepath.Join(request.PackageDirectory, "pyproject.toml"))
	if err != nil {
		manifest, err = os.ReadFile(filepath.Join(request.PackageDirectory, "setup.py"))
	}
	if err != nil {
		return nil, err
	}
	name := namePattern.FindSubmatch(manifest)
	version := versionPattern.FindSubmatch(manifest)
	if name == nil || version == nil {
		return nil, fmt.Errorf("%s names no package and version", request.PackageDirectory)
	}
	distribution := fmt.Sprintf("%s-%s", strings.ReplaceAll(string(name[1]), "-", "_"), version[1])
	artifact := filepath.Join(request.DestinationDirectory, distribution)
	if err := os.RemoveAll(artifact); err != nil {
		return nil, err
	}
	modules, err := filepath.Glob(filepath.Join(request.PackageDirectory, "*", "__init__.py"))
	if err != nil {
		return nil, err
	}
	for _, module := range modules {
		source := filepath.Dir(module)
		if err := os.CopyFS(filepath.Join(artifact, filepath.Base(source)), os.DirFS(source)); err != nil {
			return nil, err
		}
	}
	metadata := fmt.Appendf(nil, "Metadata-Version: 2.1\nName: %s\nVersion: %s\n", name[1], version[1])
	err = standin.WriteFiles(artifact, map[string][]byte{distribution + ".dist-info/METADATA": metadata})
	return &pulumirpc.PackResponse{ArtifactPath: artifact}, err
}

// InstallDependencies makes an environment that extends that of the `python` on PATH, and copies packed SDKs into it.
func (host) InstallDependencies(
	request *pulumirpc.InstallDependenciesRequest, _ pulumirpc.LanguageRuntime_InstallDependenciesServer,
) error {
	python, err := exec.LookPath("python")
	if err != nil {
		return err
	}
	environment := environmentOf(request.Info)
	if output, err := exec.Command(python, "-m", "venv", "--clear", "--without-pip", environment).CombinedOutput(); err != nil {
		return fmt.Errorf("venv: %w\n%s", err, output)
	}
	site, err := sitePackages(environment)
	if err != nil {
		return err
	}
	shared, err := sitePackages(filepath.Dir(filepath.Dir(python)))
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(site, "shared.pth"), []byte(shared), 0o644); err != nil {
		return err
	}

	root, err := standin.FindUpwards(request.Info.ProgramDirectory, "requirements.txt")
	if err != nil {
		return err
	}
	requirements, err := os.ReadFile(filepath.Join(root, "requirements.txt"))
	if err != nil {
		return err
	}
	for _, requirement := range strings.Split(string(requirements), "\n") {
		if !filepath.IsAbs(requirement) {
			continue
		}
		if err := os.CopyFS(site, os.DirFS(requirement)); err != nil {
			return err
		}
	}
	return nil
}

func sitePackages(environment string) (string, error) {
	found, err := filepath.Glob(filepath.Join(environment, "lib", "python3*", "site-packages"))
	if err != nil || len(found) == 0 {
		return "", fmt.Errorf("%s is not a virtual environment", environment)
	}
	return found[0], nil
}
