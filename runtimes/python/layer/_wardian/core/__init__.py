"""The event loop, the user's lines and failures."""
