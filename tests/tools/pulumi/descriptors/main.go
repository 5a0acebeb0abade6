// Command descriptors writes the pinned Pulumi's protocol to stdout, as a serialized FileDescriptorSet.
// A test holds Wardian's own .proto files to it.
package main

import (
	"log"
	"os"

	_ "github.com/pulumi/pulumi/sdk/v3/proto/go" // Registers the descriptors.
	_ "github.com/pulumi/pulumi/sdk/v3/proto/go/codegen"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
)

func main() {
	var set descriptorpb.FileDescriptorSet
	for _, name := range []protoreflect.FullName{"pulumirpc", "pulumirpc.codegen", "codegen"} {
		protoregistry.GlobalFiles.RangeFilesByPackage(name, func(file protoreflect.FileDescriptor) bool {
			set.File = append(set.File, protodesc.ToFileDescriptorProto(file))
			return true
		})
	}
	encoded, err := proto.Marshal(&set)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := os.Stdout.Write(encoded); err != nil {
		log.Fatal(err)
	}
}
