//! `wardian token`.

use std::time::{Duration, SystemTime};

use anyhow::{Result, anyhow, ensure};
use wardian_client::{Client, NewToken, Right, Token};

use super::Connection;
use super::output::{self, time, word};

#[derive(clap::Subcommand)]
pub enum Action {
    /// Make a token, and print its secret, which cannot be read again
    #[command(override_usage = "wardian token create [OPTIONS] <TENANT> --rights <RIGHTS>\n       \
                                wardian token create [OPTIONS] --operator")]
    Create(Create),
    /// List tokens, without their secrets
    List {
        /// Only this tenant's
        tenant: Option<String>,
    },
    /// Revoke a token, and end its watches. The operations that it submitted go on
    Revoke {
        /// The token's ID, as `wardian token list` shows it
        id: String,
    },
}

#[derive(clap::Args)]
pub struct Create {
    /// The tenant that it acts for
    #[arg(required_unless_present = "operator", requires = "rights")]
    tenant: Option<String>,
    /// What it may do, with commas between
    #[arg(long, value_enum, value_delimiter = ',', ignore_case = true)]
    rights: Vec<RightName>,
    /// Limit it to the stacks that match, such as 'shop/*'. May be repeated, or have commas between
    #[arg(long, value_name = "PATTERN", value_delimiter = ',')]
    stacks: Vec<String>,
    /// Make an operator's token, which manages tenants and tokens, and runs no stack
    #[arg(long, conflicts_with_all = ["tenant", "rights", "stacks"])]
    operator: bool,
    /// Whose it is
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,
    /// How long it lasts, such as 12h or 30d [default: 90d]
    #[arg(long, value_name = "TIME", value_parser = lifetime)]
    expires: Option<Duration>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum RightName {
    Read,
    Preview,
    Update,
    Destroy,
    Approve,
    Manage,
    Direct,
}

impl Action {
    pub async fn run(self, connection: &Connection) -> Result<()> {
        let client = connection.open().await?;
        let as_json = connection.json;
        match self {
            Self::Create(create) => create.run(&client, as_json).await,
            Self::List { tenant } => {
                let headings = ["ID", "TENANT", "RIGHTS", "STATE", "EXPIRES", "LABEL"];
                let tokens = client.list_tokens(tenant.as_deref());
                output::list(as_json, tokens, "There are no tokens.", headings, row).await
            }
            Self::Revoke { id } => {
                let token = client.revoke_token(&id).await?;
                output::json_or_text(as_json, &token, &format!("Revoked {}.", title(&token)))
            }
        }
    }
}

impl Create {
    async fn run(self, client: &Client, as_json: bool) -> Result<()> {
        let rights = self.rights.iter().map(|name| match name {
            RightName::Read => Right::Read,
            RightName::Preview => Right::Preview,
            RightName::Update => Right::Update,
            RightName::Destroy => Right::Destroy,
            RightName::Approve => Right::Approve,
            RightName::Manage => Right::Manage,
            RightName::Direct => Right::Direct,
        });
        let mut new_token = match self.tenant {
            Some(tenant) => NewToken::for_tenant(tenant, rights),
            None => NewToken::for_operator(),
        };
        new_token = new_token.label(self.label.unwrap_or_default());
        for pattern in &self.stacks {
            new_token = new_token.stacks(pattern.trim());
        }
        if let Some(lifetime) = self.expires {
            new_token = new_token.lifetime(lifetime);
        }
        let created = client.create_token(&new_token).await?;
        let token = created.token.clone().unwrap_or_default();

        // A closed pipe is an error here, since the secret cannot be read again.
        output::json_or_text(as_json, &created, &created.secret)
            .map_err(|error| anyhow!("{error:#}, so the secret is lost; run `wardian token revoke {}`", token.id))?;
        if !as_json {
            let expires = time(token.expires);
            output::note(&format!("Created {}. It expires at {expires}, and is not shown again.", title(&token)));
        }
        Ok(())
    }
}

fn lifetime(text: &str) -> Result<Duration> {
    let lifetime = humantime::parse_duration(text)?;
    ensure!(lifetime.as_secs() > 0, "a token lasts at least a second");
    Ok(lifetime)
}

/// Such as `read,preview`, or `read@*+update@shop/dev` if it has rights on some stacks alone.
pub fn rights(token: &Token) -> String {
    fn names(rights: impl Iterator<Item = Right>) -> String {
        Vec::from_iter(rights.map(|right| word(right.as_str_name()))).join(",")
    }
    if token.scopes.is_empty() {
        return names(token.rights());
    }
    Vec::from_iter(token.scopes.iter().map(|scope| format!("{}@{}", names(scope.rights()), scope.stacks.join(","))))
        .join("+")
}

fn title(token: &Token) -> String {
    match token.tenant.as_str() {
        "" => format!("the operator's token {}", token.id),
        tenant => format!("the token {} of `{tenant}` ({})", token.id, rights(token)),
    }
}

fn row(token: &Token) -> [String; 6] {
    let expires = token.expires.and_then(|time| SystemTime::try_from(time).ok());
    let state = match expires {
        _ if token.revoked => "revoked",
        Some(expires) if expires <= SystemTime::now() => "expired",
        _ => "valid",
    };
    let rights = if token.tenant.is_empty() { "operator".to_owned() } else { rights(token) };
    [token.id.clone(), token.tenant.clone(), rights, state.to_owned(), time(token.expires), token.label.clone()]
}
