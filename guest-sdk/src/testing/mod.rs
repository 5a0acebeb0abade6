//! Unit tests for programs.
