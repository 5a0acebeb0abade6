package main

import (
	"context"

	"github.com/pulumi/pulumi/pkg/v3/codegen/pcl"
	"github.com/pulumi/pulumi/pkg/v3/codegen/python"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"wardian.test/tools/pulumi/standin"
)

func (host) GenerateProject(
	_ context.Context, request *pulumirpc.GenerateProjectRequest,
) (*pulumirpc.GenerateProjectResponse, error) {
	return standin.GenerateProject(request, func(project workspace.Project, program *pcl.Program) error {
		const typeChecker, toolchain = "", ""
		return python.GenerateProject(
			request.TargetDirectory, project, program, request.LocalDependencies, typeChecker, toolchain,
		)
	})
}

func (host) GeneratePackage(
	_ context.Context, request *pulumirpc.GeneratePackageRequest,
) (*pulumirpc.GeneratePackageResponse, error) {
	generate := func(bound *schema.Package, loader schema.ReferenceLoader) (map[string][]byte, error) {
		return python.GeneratePackage("pulumi-language-python", bound, request.ExtraFiles, loader)
	}
	return standin.GeneratePackage(request, generate)
}
