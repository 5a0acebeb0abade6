// Command gosdk writes the Go SDK of a provider with Pulumi's own generator, for the benchmark's typed program.
//
// Usage: gosdk SCHEMA IMPORT_PATH FOLDER
//
// The SDK goes to FOLDER/NAME, as packages of the module that holds FOLDER. IMPORT_PATH is that of FOLDER.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"

	gen "github.com/pulumi/pulumi/pkg/v3/codegen/go"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: gosdk SCHEMA IMPORT_PATH FOLDER")
	}
	if err := generate(os.Args[1], os.Args[2], os.Args[3]); err != nil {
		log.Fatal(err)
	}
}

func generate(file, importPath, folder string) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var spec schema.PackageSpec
	if err := json.Unmarshal(text, &spec); err != nil {
		return err
	}
	options := fmt.Appendf(nil, `{"importBasePath": %q}`, importPath+"/"+spec.Name)
	spec.Language = map[string]schema.RawMessage{"go": options}
	bound, err := schema.ImportSpec(spec, nil, schema.NewNullLoader(), schema.ValidationOptions{})
	if err != nil {
		return err
	}
	files, err := gen.GeneratePackage("gosdk", bound, nil)
	if err != nil {
		return err
	}
	for name, contents := range files {
		if filepath.Ext(name) != ".go" {
			continue
		}
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, contents, 0o644); err != nil {
			return err
		}
	}
	return nil
}
