//! `wardian login`, `wardian logout` and `wardian whoami`.

mod provider;

use std::fs::{self, DirBuilder};
use std::io::Write;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use wardian_atomic_file::{AtomicFile, Readers};
use wardian_client::{ErrorKind, SignInOptions, Token};

use super::output::{self, time};
use super::{Connection, input, token};

#[derive(clap::Args)]
pub struct Login {
    /// The tenant. It is needed only if you can sign in to several
    tenant: Option<String>,
    /// Exchange the OIDC token in this environment variable. A job of GitHub Actions needs neither option
    #[arg(long, value_name = "VARIABLE")]
    id_token_env: Option<String>,
    /// Exchange the OIDC token in this file. `-` is the standard input
    #[arg(long, value_name = "FILE", conflicts_with = "id_token_env")]
    id_token_file: Option<PathBuf>,
    /// Print the new token and do not keep it, as for PULUMI_ACCESS_TOKEN
    #[arg(long)]
    print: bool,
}

#[derive(clap::Args)]
pub struct Logout {}

#[derive(clap::Args)]
pub struct Whoami;

impl Login {
    pub async fn run(self, connection: &Connection) -> Result<()> {
        let sign_in = connection.open_to_sign_in().await?;
        let id_token = self.id_token(&sign_in.options().await?, connection).await?;
        let issued = sign_in.exchange(&id_token, self.tenant.as_deref()).await?;
        if self.print {
            return output::json_or_text(connection.json, &issued, &issued.secret);
        }
        let path = connection.login_file().context("there is no home directory to keep the token in; add `--print`")?;
        save(&path, &issued.secret).with_context(|| format!("cannot write {}", path.display()))?;
        if connection.has_own_token() {
            output::note("warning: WARDIAN_TOKEN or WARDIAN_TOKEN_FILE is set, and goes over this sign-in");
        }
        let token = issued.token.unwrap_or_default();
        output::json_or_text(connection.json, &token, &describe(&token))
    }

    async fn id_token(&self, options: &SignInOptions, connection: &Connection) -> Result<String> {
        if let Some(name) = &self.id_token_env {
            return input::secret_variable(name).context("the ID token");
        }
        if let Some(path) = &self.id_token_file {
            return input::secret_file(path);
        }
        if let Some(job) = provider::GithubJob::from_environment() {
            // A service could otherwise name a cloud's audience, and pass the job's token on to that cloud.
            let server = connection.server();
            ensure!(
                options.audience == server,
                "the service's `public-url` is {:?}, and not {server}",
                options.audience
            );
            return job.id_token(server).await.context("cannot get the job's OIDC token");
        }
        if options.issuer.is_empty() {
            bail!("the service has no `login-issuer`; ask its operator for a token, or give `--id-token-env`");
        }
        provider::device_flow(options).await.with_context(|| format!("cannot sign in at {}", options.issuer))
    }
}

impl Whoami {
    pub async fn run(self, connection: &Connection) -> Result<()> {
        let token = connection.open().await?.get_token().await?;
        output::json_or_text(connection.json, &token, &describe(&token))
    }
}

fn describe(token: &Token) -> String {
    let name = if token.label.is_empty() { &token.id } else { &token.label };
    let until = time(token.expires);
    match token.tenant.as_str() {
        "" => format!("Signed in as an operator ({name}), until {until}."),
        tenant => format!("Signed in to `{tenant}` as {name} ({}), until {until}.", token::rights(token)),
    }
}

impl Logout {
    pub async fn run(self, connection: &Connection) -> Result<()> {
        let Some(path) = connection.login_file().filter(|path| path.exists()) else {
            return output::done(connection.json, "You are not signed in.");
        };
        match connection.open_with(&input::text(&path)?).await?.sign_out().await {
            Err(error) if error.kind() != ErrorKind::Unauthenticated => return Err(error.into()),
            _ => fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?,
        }
        output::done(connection.json, "Signed out.")
    }
}

fn save(path: &Path, secret: &str) -> std::io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path.parent().unwrap_or(path))?;
    let mut file = AtomicFile::create(path, Readers::Owner)?;
    writeln!(file, "{secret}")?;
    file.commit_durably()
}
