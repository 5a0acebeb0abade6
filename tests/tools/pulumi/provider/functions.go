package main

import (
	"context"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/structpb"
)

// Invoke treats any function that it does not know as `test:index:lookup`.
func (s *server) Invoke(_ context.Context, req *rpc.InvokeRequest) (*rpc.InvokeResponse, error) {
	switch req.GetTok() {
	case "test:index:fail":
		return nil, status.Error(codes.Unknown, "failed on purpose")
	case "test:index:reject":
		return &rpc.InvokeResponse{Failures: []*rpc.CheckFailure{{Property: "value", Reason: "rejected on purpose"}}}, nil
	}
	found := fields{"found": structpb.NewBoolValue(true)}
	return &rpc.InvokeResponse{Return: merge(req.GetArgs().GetFields(), found, s.mark())}, nil
}
