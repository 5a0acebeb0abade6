package main

import (
	"maps"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/sig"
	"google.golang.org/protobuf/types/known/structpb"
)

// The provider works on the wire's own structs, so that an Echo returns exactly what it was sent.
type fields = map[string]*structpb.Value

const unknownString = "04da6b54-80e4-46f7-96ec-b56ff0331ba9"

var text = structpb.NewStringValue

func special(signature string, rest fields) *structpb.Value {
	return structpb.NewStructValue(merge(rest, fields{sig.Key: text(signature)}))
}

func secret(value *structpb.Value) *structpb.Value {
	return special(sig.Secret, fields{"value": value})
}

// unwrap gives what is inside any secrets and output values, and whether any of them was secret.
func unwrap(value *structpb.Value) (_ *structpb.Value, isSecret bool) {
	for {
		wrapper := value.GetStructValue().GetFields()
		signature := wrapper[sig.Key].GetStringValue()
		if signature != sig.Secret && signature != sig.OutputValue {
			return value, isSecret
		}
		isSecret = isSecret || signature == sig.Secret || wrapper["secret"].GetBoolValue()
		if value = wrapper["value"]; value == nil {
			return text(unknownString), isSecret
		}
	}
}

// plain gives one property without its wrappers, or nil if it is not there.
func plain(properties *structpb.Struct, key string) *structpb.Value {
	value, _ := unwrap(properties.GetFields()[key])
	return value
}

// merge joins sets of properties. A later set wins.
func merge(sets ...fields) *structpb.Struct {
	merged := fields{}
	for _, set := range sets {
		maps.Copy(merged, set)
	}
	return &structpb.Struct{Fields: merged}
}

// mark is the property by which a test can tell which instance of the provider served it.
func (s *server) mark() fields {
	if s.prefix == "" {
		return nil
	}
	return fields{"prefix": text(s.prefix)}
}
