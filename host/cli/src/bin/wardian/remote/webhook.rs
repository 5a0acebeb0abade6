//! `wardian webhook`.

use anyhow::{Result, anyhow};
use wardian_client::{Webhook, WebhookEvent};

use super::Connection;
use super::output::{self, time, word};

#[derive(clap::Subcommand)]
pub enum Action {
    /// Have the service post events to a URL, and print the secret that signs them, which cannot be read again
    Add {
        /// Its host must be in the tenant's `egress`
        url: String,
        /// What it is told of, with commas between [default: all]
        #[arg(long, value_enum, value_delimiter = ',', ignore_case = true)]
        events: Vec<EventName>,
    },
    /// List the tenant's webhooks
    List,
    /// Remove a webhook, with what has not been delivered to it yet
    Rm {
        /// The webhook's ID, as `wardian webhook list` shows it
        id: String,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum EventName {
    /// A check has found drift
    Drift,
    /// An operation other than a preview has failed
    Failure,
    /// A preview awaits an approval
    Approval,
}

impl Action {
    pub async fn run(self, connection: &Connection) -> Result<()> {
        let client = connection.open().await?;
        let as_json = connection.json;
        match self {
            Self::Add { url, events } => {
                let events = events.iter().map(|name| match name {
                    EventName::Drift => WebhookEvent::Drift,
                    EventName::Failure => WebhookEvent::Failure,
                    EventName::Approval => WebhookEvent::Approval,
                });
                let added = client.add_webhook(&url, &Vec::from_iter(events)).await?;
                let id = added.webhook.clone().unwrap_or_default().id;
                output::json_or_text(as_json, &added, &added.secret)
                    .map_err(|error| anyhow!("{error:#}, so the secret is lost; run `wardian webhook rm {id}`"))?;
                if !as_json {
                    output::note(&format!("Added {id}. Its secret is not shown again."));
                }
                Ok(())
            }
            Self::List => {
                let headings = ["ID", "ORIGIN", "EVENTS", "CREATED", "LAST ERROR"];
                output::list_of(as_json, &client.list_webhooks().await?, "There are no webhooks.", headings, row)
            }
            Self::Rm { id } => {
                client.remove_webhook(&id).await?;
                output::done(as_json, &format!("Removed {id}."))
            }
        }
    }
}

fn row(webhook: &Webhook) -> [String; 5] {
    let events = webhook.events().map(|event| word(event.as_str_name().trim_start_matches("WEBHOOK_")));
    let events = Vec::from_iter(events).join(",");
    [webhook.id.clone(), webhook.origin.clone(), events, time(webhook.created), webhook.last_error.clone()]
}
