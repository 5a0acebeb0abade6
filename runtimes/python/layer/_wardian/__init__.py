"""The Python runtime's layer, which runs the project's own Pulumi SDK on the WIT's imports."""
