//! Does what a guest may not do itself: HTTP requests and commands.
