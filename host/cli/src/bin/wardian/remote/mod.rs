//! The commands that talk to `wardian serve`.

mod audit;
mod backup;
mod component;
mod config;
mod configuration;
mod connection;
mod deploy;
mod diff;
mod download;
mod drift;
mod follow;
mod input;
mod json;
mod login;
mod markdown;
mod operation;
mod output;
mod progress;
mod project;
mod question;
mod queue;
mod request;
mod review;
mod stack;
mod tenant;
mod token;
mod webhook;

use std::process::ExitCode;

use anyhow::{Context, Result};

use connection::Connection;
pub use input::pair;

#[derive(clap::Subcommand)]
pub enum Remote {
    /// Show what an up would change. Without a service, use `pulumi preview`
    #[command(after_long_help = follow::HELP)]
    Preview(Connected<deploy::Preview>),
    /// Create, update and delete a stack's resources to match a program. Without a service, use `pulumi up`
    #[command(after_long_help = follow::HELP)]
    Up(Connected<deploy::Up>),
    /// Read a stack's resources back from their providers
    #[command(after_long_help = follow::HELP)]
    Refresh(Connected<deploy::Refresh>),
    /// Delete a stack's resources
    #[command(after_long_help = follow::HELP)]
    Destroy(Connected<deploy::Destroy>),
    /// Deploy an earlier program and configuration again
    #[command(after_long_help = follow::HELP)]
    Rollback(Connected<deploy::Rollback>),
    /// Show how a stack's resources differ from its state, and change nothing
    #[command(after_long_help = drift::HELP)]
    Drift(Connected<drift::Drift>),
    /// Approve someone else's preview, so that it can be deployed to a protected stack
    Approve(Connected<review::Review>),
    /// Reject a preview, so that it cannot be deployed
    Reject(Connected<review::Review>),
    /// Set and read the configuration and secrets that a stack remembers
    Config(Group<config::Action>),
    /// Sign in by OpenID Connect, as a person or as a CI job
    Login(Connected<login::Login>),
    /// Revoke and forget the token of a sign-in
    Logout(Connected<login::Logout>),
    /// Say whose token is in use, and what it may do
    Whoami(Connected<login::Whoami>),
    /// Add, list and remove the addresses that are told of drift, failures and previews that await approval
    Webhook(Group<webhook::Action>),
    /// Settle a stack whose operation was interrupted
    ///
    /// It settles the pending steps, and refreshes the stack. A pending create is forgotten unless it is adopted, so
    /// first look for each one at its provider.
    #[command(after_long_help = follow::HELP)]
    Recover(Connected<stack::Recover>),
    /// List and remove stacks, read their resources and history, share their outputs, and move their state
    Stack(Group<stack::Action>),
    /// List, watch, inspect and cancel operations
    Operation(Group<operation::Action>),
    /// Upload, list and delete built components and projects
    Component(Group<component::Action>),
    /// Print the audit log
    Audit(Connected<audit::Audit>),
    /// Create and remove tenants, and set their grants and credentials
    Tenant(Group<tenant::Action>),
    /// Create, list and revoke tokens
    Token(Group<token::Action>),
    /// Show the workers, and every tenant's unfinished operations
    Queue(Connected<queue::Queue>),
    /// Save all that the service stores, except its key
    Backup(Connected<backup::Backup>),
}

#[derive(clap::Args)]
pub struct Connected<T: clap::Args> {
    #[command(flatten)]
    command: T,
    #[command(flatten)]
    connection: Connection,
}

#[derive(clap::Args)]
pub struct Group<T: clap::Subcommand> {
    #[command(subcommand)]
    command: T,
    #[command(flatten)]
    connection: Connection,
}

impl Remote {
    /// The status of a request that could not be made, which a script must be able to tell from a verdict.
    pub const REQUEST_FAILED: u8 = 2;

    pub fn run(self) -> Result<ExitCode> {
        // A worker thread keeps the connection alive while this thread waits for a slow reader of its output.
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let runtime = runtime.context("cannot start")?;
        let result = runtime.block_on(self.dispatch());
        runtime.shutdown_background();
        match result {
            Err(error) if error.is::<output::OutputClosed>() => Ok(ExitCode::SUCCESS),
            result => result,
        }
    }

    async fn dispatch(self) -> Result<ExitCode> {
        let succeed = |()| ExitCode::SUCCESS;
        match self {
            Self::Preview(args) => args.command.run(&args.connection).await,
            Self::Up(args) => args.command.run(&args.connection).await,
            Self::Refresh(args) => args.command.run(&args.connection).await,
            Self::Destroy(args) => args.command.run(&args.connection).await,
            Self::Rollback(args) => args.command.run(&args.connection).await,
            Self::Drift(args) => args.command.run(&args.connection).await,
            Self::Approve(args) => args.command.approve(&args.connection).await.map(succeed),
            Self::Reject(args) => args.command.reject(&args.connection).await.map(succeed),
            Self::Config(args) => args.command.run(&args.connection).await.map(succeed),
            Self::Login(args) => args.command.run(&args.connection).await.map(succeed),
            Self::Logout(args) => args.command.run(&args.connection).await.map(succeed),
            Self::Whoami(args) => args.command.run(&args.connection).await.map(succeed),
            Self::Queue(args) => args.command.run(&args.connection).await.map(succeed),
            Self::Webhook(args) => args.command.run(&args.connection).await.map(succeed),
            Self::Recover(args) => args.command.run(&args.connection).await,
            Self::Stack(args) => args.command.run(&args.connection).await,
            Self::Operation(args) => args.command.run(&args.connection).await,
            Self::Component(args) => args.command.run(&args.connection).await.map(succeed),
            Self::Audit(args) => args.command.run(&args.connection).await.map(succeed),
            Self::Tenant(args) => args.command.run(&args.connection).await.map(succeed),
            Self::Token(args) => args.command.run(&args.connection).await.map(succeed),
            Self::Backup(args) => args.command.run(&args.connection).await,
        }
    }
}
