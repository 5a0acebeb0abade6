//! Components for programs in any language.
