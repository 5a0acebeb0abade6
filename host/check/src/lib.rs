//! Runs a program against the mock engine, and says what it would do.
