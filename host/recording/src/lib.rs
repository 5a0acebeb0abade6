//! The encrypted record of all that a run took in.
