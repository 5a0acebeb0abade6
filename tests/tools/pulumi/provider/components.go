package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/sig"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

const (
	remoteType = "test:index:Remote"
	taggerType = "test:index:Tagger"
)

func (s *server) Construct(ctx context.Context, req *rpc.ConstructRequest) (*rpc.ConstructResponse, error) {
	if req.GetType() != remoteType && req.GetType() != taggerType {
		return nil, fmt.Errorf("there is no component %s", req.GetType())
	}
	plaintext := grpc.WithTransportCredentials(insecure.NewCredentials())
	connection, err := grpc.NewClient(req.GetMonitorEndpoint(), plaintext, rpcutil.GrpcChannelOptions())
	if err != nil {
		return nil, err
	}
	defer connection.Close()
	monitor := rpc.NewResourceMonitorClient(connection)

	self, err := monitor.RegisterResource(ctx, &rpc.RegisterResourceRequest{
		Type:                    req.GetType(),
		Name:                    req.GetName(),
		Parent:                  req.GetParent(),
		Dependencies:            req.GetDependencies(),
		Providers:               req.GetProviders(),
		Protect:                 req.Protect,
		RetainOnDelete:          req.RetainOnDelete,
		Aliases:                 req.GetAliases(),
		AliasSpecs:              true,
		SupportsResultReporting: true,
	})
	if err != nil {
		return nil, err
	}
	built := &rpc.ConstructResponse{Urn: self.GetUrn(), State: merge()}
	if req.GetType() == remoteType {
		err = addChild(ctx, monitor, req, built)
	} else {
		err = s.installTagger(ctx, req)
	}
	if err != nil {
		return nil, err
	}
	_, err = monitor.RegisterResourceOutputs(ctx, &rpc.RegisterResourceOutputsRequest{Urn: built.Urn, Outputs: built.State})
	return built, err
}

// addChild registers a Remote's one Echo, and makes the component's outputs from it.
func addChild(
	ctx context.Context, monitor rpc.ResourceMonitorClient, req *rpc.ConstructRequest, built *rpc.ConstructResponse,
) error {
	inputs := merge()
	if value, given := req.GetInputs().GetFields()["value"]; given {
		inputs.Fields["value"] = value
	}
	child, err := monitor.RegisterResource(ctx, &rpc.RegisterResourceRequest{
		Type:                    "test:index:Echo",
		Name:                    req.GetName() + "-child",
		Parent:                  built.Urn,
		Custom:                  true,
		Object:                  inputs,
		Dependencies:            req.GetInputDependencies()["value"].GetUrns(),
		AcceptSecrets:           true,
		AcceptResources:         true,
		AcceptsByteString:       true,
		SupportsPartialValues:   true,
		SupportsResultReporting: true,
	})
	if err != nil {
		return err
	}
	built.State.Fields["child"] = special(sig.ResourceReference, fields{"urn": text(child.Urn), "id": text(child.Id)})
	if value, given := child.GetObject().GetFields()["value"]; given {
		built.State.Fields["value"] = value
		built.StateDependencies = map[string]*rpc.ConstructResponse_PropertyDependencies{
			"value": {Urns: []string{child.Urn}},
		}
	}
	return nil
}

// installTagger shows a fault of the Go SDK. As in the SDK's own component providers, the Pulumi context is made from
// that of the Construct call, which ends when the call returns. The SDK needs it to encode an alias, so the transform
// fails with CANCELLED on the first resource that has one.
func (s *server) installTagger(ctx context.Context, req *rpc.ConstructRequest) error {
	program, err := pulumi.NewContext(ctx, pulumi.RunInfo{
		Organization: req.GetOrganization(),
		Project:      req.GetProject(),
		Stack:        req.GetStack(),
		DryRun:       req.GetDryRun(),
		MonitorAddr:  req.GetMonitorEndpoint(),
		EngineAddr:   s.engine,
	})
	if err != nil {
		return err
	}
	return program.RegisterResourceTransform(tag)
}

func tag(_ context.Context, args *pulumi.ResourceTransformArgs) *pulumi.ResourceTransformResult {
	if !args.Custom || strings.HasPrefix(args.Type, "pulumi:") {
		return nil
	}
	if args.Props == nil {
		args.Props = pulumi.Map{}
	}
	args.Props["tags"] = pulumi.StringMap{"owner": pulumi.String("platform")}
	return &pulumi.ResourceTransformResult{Props: args.Props, Opts: args.Opts}
}

func (s *server) Call(_ context.Context, req *rpc.CallRequest) (*rpc.CallResponse, error) {
	if req.GetTok() != remoteType+"/shout" {
		return nil, fmt.Errorf("there is no method %s", req.GetTok())
	}
	result, isSecret := unwrap(req.GetArgs().GetFields()["text"])
	if result == nil {
		return &rpc.CallResponse{Failures: []*rpc.CheckFailure{{Property: "text", Reason: "text is required"}}}, nil
	}
	if result.GetStringValue() != unknownString {
		result = text(strings.ToUpper(result.GetStringValue()))
	}
	if isSecret {
		result = secret(result)
	}
	return &rpc.CallResponse{
		Return: merge(fields{"result": result}),
		ReturnDependencies: map[string]*rpc.CallResponse_ReturnDependencies{
			"result": {Urns: req.GetArgDependencies()["text"].GetUrns()},
		},
	}, nil
}
