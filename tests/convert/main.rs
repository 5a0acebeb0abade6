//! Tests: convert.
