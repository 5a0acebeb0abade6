package main

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"
)

// A Server exists outside the state, as a file in its `folder` that is named by its ID and holds its `label`. A new
// `generation` replaces it. Only this provider has the type.
const serverType = "test:index:Server"

// slowly does its work in the middle of the resource's `millis`, so that a kill may come before it or after it.
func slowly(properties *structpb.Struct, work func() error) error {
	half := time.Duration(plain(properties, "millis").GetNumberValue()) * time.Millisecond / 2
	time.Sleep(half)
	defer time.Sleep(half)
	return work()
}

func serverPath(id string, properties *structpb.Struct) string {
	return filepath.Join(plain(properties, "folder").GetStringValue(), id)
}

func newServerID(name string) string {
	return name + "." + rand.Text()
}

func writeServer(id string, inputs *structpb.Struct) error {
	return slowly(inputs, func() error {
		return os.WriteFile(serverPath(id, inputs), []byte(plain(inputs, "label").GetStringValue()), 0o600)
	})
}

func readServer(req *rpc.ReadRequest) (*rpc.ReadResponse, error) {
	var label []byte
	err := slowly(req.GetProperties(), func() (err error) {
		label, err = os.ReadFile(serverPath(req.GetId(), req.GetProperties()))
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return &rpc.ReadResponse{}, nil
	}
	found := merge(req.GetProperties().GetFields(), fields{"label": text(string(label))})
	return &rpc.ReadResponse{Id: req.GetId(), Properties: found, Inputs: found}, err
}

func deleteServer(req *rpc.DeleteRequest) error {
	return slowly(req.GetProperties(), func() error { return os.RemoveAll(serverPath(req.GetId(), req.GetProperties())) })
}
