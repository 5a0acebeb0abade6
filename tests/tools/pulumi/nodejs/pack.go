package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// These options make tsc read little but the SDK's own files, and check no types.
const tsconfigTemplate = `{
  "extends": %q,
  "compilerOptions": {
    "rootDir": %q,
    "outDir": "package",
    "noCheck": true,
    "noResolve": true,
    "lib": ["es5"],
    "types": [],
    "declaration": false,
    "declarationMap": false,
    "sourceMap": false
  }
}`

// Pack compiles a generated SDK to a directory of JavaScript, which is named by a digest of its inputs. If
// STAND_IN_CACHE names a directory, the result is kept there for later runs.
func (host) Pack(ctx context.Context, request *pulumirpc.PackRequest) (*pulumirpc.PackResponse, error) {
	typescript, err := findPackage(request.PackageDirectory, "typescript")
	if err != nil {
		return nil, err
	}
	digest, err := digestInputs(request.PackageDirectory, typescript)
	if err != nil {
		return nil, err
	}
	artifact := filepath.Join(cmp.Or(os.Getenv("STAND_IN_CACHE"), request.DestinationDirectory), digest)
	if _, err := os.Stat(artifact); err != nil {
		if err := compile(ctx, request.PackageDirectory, typescript, artifact); err != nil {
			return nil, err
		}
	}
	return &pulumirpc.PackResponse{ArtifactPath: artifact}, nil
}

func digestInputs(sdk, typescript string) (string, error) {
	var compiler manifest
	if err := readManifest(typescript, &compiler); err != nil {
		return "", err
	}
	hash := sha256.New()
	fmt.Fprintln(hash, compiler.Version, tsconfigTemplate)
	files := os.DirFS(sdk)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		fmt.Fprintf(hash, "%q %q\n", name, content)
		return err
	})
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

// compile makes the artifact beside its final place, so that an interruption leaves no partial one.
func compile(ctx context.Context, sdk, typescript, artifact string) error {
	if err := os.MkdirAll(filepath.Dir(artifact), 0o755); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(filepath.Dir(artifact), "staging")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)

	tsconfig := fmt.Appendf(nil, tsconfigTemplate, filepath.Join(sdk, "tsconfig.json"), sdk)
	if err := os.WriteFile(filepath.Join(staging, "tsconfig.json"), tsconfig, 0o644); err != nil {
		return err
	}
	tsc := exec.CommandContext(ctx, "node", filepath.Join(typescript, "bin", "tsc"), "--project", staging)
	if output, err := tsc.CombinedOutput(); err != nil {
		return fmt.Errorf("tsc: %w\n%s", err, output)
	}
	content, err := os.ReadFile(filepath.Join(sdk, "package.json"))
	if err != nil {
		return err
	}
	compiled := filepath.Join(staging, "package")
	if err := os.WriteFile(filepath.Join(compiled, "package.json"), content, 0o644); err != nil {
		return err
	}
	return os.Rename(compiled, artifact)
}
