//! `wardian serve`, as its operator and its tenants use it.

// On the real CLI.
mod commands;
mod confinement;
mod deploying;
mod faults;
mod guards;
mod manual;
mod secrets;
mod starting;

// On the mock engine.
mod operations;
mod records;
mod routes;
mod scheduling;
