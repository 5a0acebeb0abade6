//! The options that every command for a service has.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use wardian_client::{Client, ClientBuilder, ConnectProblem, Error, ErrorKind, SignIn};

use super::{input, output};

/// The least time between two notices of a retry. Retries come far more often than a user wants to hear of them.
const NOTICE_INTERVAL: Duration = Duration::from_secs(15);

#[derive(clap::Args)]
#[command(next_help_heading = "Options for the service")]
pub struct Connection {
    /// Where `wardian serve` listens
    #[arg(long, global = true, value_name = "URL", env = unless_empty("WARDIAN_SERVER"), hide_env_values = true)]
    #[arg(default_value = "http://127.0.0.1:7780")]
    server: String,
    /// The token's file. Without it, the token is in WARDIAN_TOKEN, in the file WARDIAN_TOKEN_FILE, or from `wardian login`
    #[arg(long, global = true, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Trust this PEM certificate in place of the system's roots
    #[arg(long, global = true, value_name = "FILE", env = unless_empty("WARDIAN_CA"), hide_env_values = true)]
    ca: Option<PathBuf>,
    /// Send the token over http:// even to a host that is not loopback
    #[arg(long, global = true)]
    allow_plaintext: bool,
    /// How long to keep trying while the service restarts, drains or limits the rate
    #[arg(long, global = true, value_name = "TIME", env = unless_empty("WARDIAN_PATIENCE"), hide_env_values = true)]
    #[arg(default_value = "60s", value_parser = humantime::parse_duration)]
    patience: Duration,
    /// Print JSON, with one object on each line
    #[arg(long, global = true)]
    pub json: bool,
}

/// The variable's name, or `None` if the variable is set but empty, which clap would take for a value.
fn unless_empty(name: &'static str) -> Option<&'static str> {
    let is_empty = env::var_os(name).is_some_and(|value| value.is_empty());
    if is_empty { None } else { Some(name) }
}

impl Connection {
    pub async fn open(&self) -> Result<Client> {
        self.open_with(&self.token()?).await
    }

    pub async fn open_with(&self, token: &str) -> Result<Client> {
        self.builder(token)?.connect().await.map_err(with_help)
    }

    pub async fn open_to_sign_in(&self) -> Result<SignIn> {
        self.builder("")?.connect_to_sign_in().await.map_err(with_help)
    }

    pub fn server(&self) -> &str {
        self.server.trim().trim_end_matches('/')
    }

    /// Where `wardian login` keeps this server's token. No other server is ever sent that token.
    pub fn login_file(&self) -> Option<PathBuf> {
        let home = || Some(PathBuf::from(variable("HOME")?).join(".config"));
        let folder = variable("XDG_CONFIG_HOME").map(PathBuf::from).or_else(home)?;
        let name = String::from_iter(url::form_urlencoded::byte_serialize(self.server().as_bytes()));
        Some(folder.join("wardian/tokens").join(name))
    }

    /// Whether an option or a variable gives a token, which then goes over that of `wardian login`.
    pub fn has_own_token(&self) -> bool {
        variable("WARDIAN_TOKEN").is_some() || self.named_token_files().next().is_some()
    }

    fn builder(&self, token: &str) -> Result<ClientBuilder> {
        let mut builder = Client::builder(&self.server, token)
            .allow_plaintext(self.allow_plaintext)
            .patience(self.patience)
            .on_retry(retry_notifier());
        if let Some(path) = &self.ca {
            builder = builder.ca_certificate(input::text(path)?);
        }
        Ok(builder)
    }

    /// The files that may hold a token, in the order in which they count.
    pub fn token_files(&self) -> impl Iterator<Item = PathBuf> {
        self.named_token_files().chain(self.login_file().filter(|path| path.exists()))
    }

    fn named_token_files(&self) -> impl Iterator<Item = PathBuf> {
        self.token_file.clone().into_iter().chain(variable("WARDIAN_TOKEN_FILE").map(PathBuf::from))
    }

    fn token(&self) -> Result<String> {
        if let (None, Some(token)) = (&self.token_file, variable("WARDIAN_TOKEN")) {
            return Ok(token.to_string_lossy().into_owned());
        }
        let path = self.token_files().next();
        let path =
            path.context("there is no token; run `wardian login`, set WARDIAN_TOKEN or WARDIAN_TOKEN_FILE, or pass `--token-file FILE`")?;
        let token = input::text(&path).context("there is no token")?;
        ensure!(token.split_whitespace().count() == 1, "{} must hold a token, and nothing else", path.display());
        Ok(token)
    }
}

pub fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

/// A callback that tells the user why the command is waiting.
fn retry_notifier() -> impl Fn(&Error) + Send + Sync {
    let last = Mutex::new(None::<Instant>);
    move |error| {
        if let Ok(mut last) = last.lock()
            && last.is_none_or(|last| last.elapsed() >= NOTICE_INTERVAL)
        {
            *last = Some(Instant::now());
            output::note(&format!("Waiting to try again: {error}"));
        }
    }
}

/// Says which of this command's options would let it connect.
fn with_help(error: wardian_client::Error) -> anyhow::Error {
    match error.connect_problem() {
        Some(ConnectProblem::Plaintext { host }) => {
            anyhow!("the token would travel to {host} in the clear; use https://, or pass `--allow-plaintext`")
        }
        Some(ConnectProblem::Certificate) => anyhow!(
            "{error}\nThe URL's host must be in the service's certificate. If a CA of your own signed that, pass \
             `--ca FILE`."
        ),
        _ if error.kind() == ErrorKind::Connection => anyhow!(
            "{error}\nCheck that `wardian serve` is running, and that `--server` or WARDIAN_SERVER has its scheme, host \
             and port."
        ),
        _ => error.into(),
    }
}
