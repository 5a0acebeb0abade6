//! `wardian serve`, as its operator and its tenants use it.

// On the real CLI.
mod approvals;
mod backups;
mod commands;
mod confinement;
mod console;
mod containment;
mod crashes;
mod deploying;
mod drift;
mod faults;
mod guards;
mod identity;
mod manual;
mod projects;
mod protection;
mod remembering;
mod replay;
mod reviews;
mod secrets;
mod starting;
mod states;
mod stock_cli;

// On the mock engine.
mod operations;
mod records;
mod routes;
mod scheduling;
