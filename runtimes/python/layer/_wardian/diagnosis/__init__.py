"""The answer to `inspect`."""
