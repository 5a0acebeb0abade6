package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil/rpcerror"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"
)

// Any other type is an Echo: its outputs are its inputs.
const (
	genType  = "test:index:Gen"
	slowType = "test:index:Slow"
	failType = "test:index:Fail"
)

// How long a Slow waits for its `until` file, so that a broken test cannot leave this process behind.
const longestHold = 2 * time.Minute

func (s *server) Check(_ context.Context, req *rpc.CheckRequest) (*rpc.CheckResponse, error) {
	return &rpc.CheckResponse{Inputs: req.GetNews()}, nil
}

func (s *server) Diff(_ context.Context, req *rpc.DiffRequest) (*rpc.DiffResponse, error) {
	olds, news := req.GetOldInputs().GetFields(), req.GetNews().GetFields()
	diff := &rpc.DiffResponse{Changes: rpc.DiffResponse_DIFF_NONE}
	for key := range merge(olds, news).Fields {
		if !proto.Equal(olds[key], news[key]) {
			diff.Changes = rpc.DiffResponse_DIFF_SOME
			diff.Diffs = append(diff.Diffs, key)
		}
	}
	if req.GetType() == genType {
		diff.Replaces = diff.Diffs
	}
	if req.GetType() == serverType && slices.Contains(diff.Diffs, "generation") {
		diff.Replaces = []string{"generation"}
	}
	return diff, nil
}

func (s *server) Create(_ context.Context, req *rpc.CreateRequest) (*rpc.CreateResponse, error) {
	inputs := req.GetProperties()
	outputs := s.outputs(req.GetType(), req.GetName(), inputs, req.GetPreview())
	if req.GetPreview() {
		return &rpc.CreateResponse{Properties: outputs}, nil
	}
	id := req.GetName() + "-id"
	var err error
	switch req.GetType() {
	case slowType:
		err = linger(inputs)
	case serverType:
		id = newServerID(req.GetName())
		err = writeServer(id, inputs)
	case failType:
		err = s.fail(req.GetUrn(), id, inputs, outputs)
	}
	return &rpc.CreateResponse{Id: id, Properties: outputs}, err
}

func (s *server) Update(_ context.Context, req *rpc.UpdateRequest) (*rpc.UpdateResponse, error) {
	outputs := s.outputs(req.GetType(), req.GetName(), req.GetNews(), req.GetPreview())
	var err error
	// The engine retries a create that failed part of the way as an update.
	if req.GetType() == failType && !req.GetPreview() {
		err = s.fail(req.GetUrn(), req.GetId(), req.GetNews(), outputs)
	}
	if req.GetType() == serverType && !req.GetPreview() {
		err = writeServer(req.GetId(), req.GetNews())
	}
	return &rpc.UpdateResponse{Properties: outputs}, err
}

func (s *server) Read(_ context.Context, req *rpc.ReadRequest) (*rpc.ReadResponse, error) {
	if req.GetType() == serverType {
		return readServer(req)
	}
	switch req.GetId() {
	case "missing":
		return &rpc.ReadResponse{}, nil
	case "broken":
		return nil, status.Error(codes.Unavailable, "the service is broken")
	}
	found := fields{"value": text(req.GetId())}
	inputs := req.GetInputs()
	if len(inputs.GetFields()) == 0 {
		inputs = merge(found)
	}
	outputs := merge(found, req.GetProperties().GetFields(), s.mark())
	return &rpc.ReadResponse{Id: req.GetId(), Properties: outputs, Inputs: inputs}, nil
}

func (s *server) Delete(_ context.Context, req *rpc.DeleteRequest) (*emptypb.Empty, error) {
	if req.GetType() == serverType {
		return &emptypb.Empty{}, deleteServer(req)
	}
	return &emptypb.Empty{}, nil
}

func (s *server) outputs(kind, name string, inputs *structpb.Struct, preview bool) *structpb.Struct {
	if kind != genType {
		return merge(inputs.GetFields(), s.mark())
	}
	if preview {
		unknown := text(unknownString)
		return merge(fields{"value": unknown, "number": unknown, "items": unknown, "password": secret(unknown)})
	}
	items := &structpb.ListValue{Values: []*structpb.Value{text("a"), text("b"), text("c")}}
	return merge(fields{
		"value":    text(name + "-value"),
		"number":   structpb.NewNumberValue(7),
		"items":    structpb.NewListValue(items),
		"password": secret(text(name + "-password")),
	})
}

// linger is what makes a Slow slow. The two files let a test act in mid-creation without guessing at times.
func linger(inputs *structpb.Struct) error {
	if started := plain(inputs, "started").GetStringValue(); started != "" {
		if err := os.WriteFile(started, nil, 0o600); err != nil {
			return err
		}
	}
	if until := plain(inputs, "until").GetStringValue(); until != "" {
		deadline := time.Now().Add(longestHold)
		for _, err := os.Stat(until); err != nil; _, err = os.Stat(until) {
			if time.Now().After(deadline) {
				return fmt.Errorf("%s did not appear within %s", until, longestHold)
			}
			time.Sleep(10 * time.Millisecond)
		}
	}
	time.Sleep(time.Duration(plain(inputs, "millis").GetNumberValue()) * time.Millisecond)
	return nil
}

// fail gives a Fail's error. With `failures` the error is partial: it leaves a resource behind, to be updated.
func (s *server) fail(urn, id string, inputs, outputs *structpb.Struct) error {
	message := plain(inputs, "message").GetStringValue()
	if message == "" {
		message = "failed on purpose"
	}
	limit := plain(inputs, "failures")
	if limit == nil {
		return status.Error(codes.Unknown, message)
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.failures[urn] >= int(limit.GetNumberValue()) {
		return nil
	}
	s.failures[urn]++
	partial := &rpc.ErrorResourceInitFailed{Id: id, Properties: outputs, Inputs: inputs, Reasons: []string{message}}
	return rpcerror.WithDetails(rpcerror.New(codes.Unknown, message), partial)
}
