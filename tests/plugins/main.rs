//! Tests: plugins.
