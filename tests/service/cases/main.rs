//! `wardian serve`, as its operator and its tenants use it.

// On the real CLI.
mod approvals;
mod backups;
mod commands;
mod confinement;
mod containment;
mod crashes;
mod deploying;
mod faults;
mod guards;
mod manual;
mod projects;
mod replay;
mod secrets;
mod starting;
mod states;

// On the mock engine.
mod operations;
mod records;
mod routes;
mod scheduling;
