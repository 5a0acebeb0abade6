"""Where the layer meets Pulumi's SDK. None of the SDK's files is edited."""
