"""The stand-in for `google.protobuf` that the SDK gets. Its messages come from the SDK's own descriptors."""
