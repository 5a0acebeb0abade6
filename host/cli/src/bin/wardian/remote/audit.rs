//! `wardian audit`.

use anyhow::{Result, ensure};
use wardian_client::{AuditRecord, Client, ErrorKind, Items};
use wardian_report::one_line;

use super::Connection;
use super::output::{self, time};

#[derive(clap::Args)]
pub struct Audit {
    /// Start after the record with this sequence number
    #[arg(long, value_name = "N", default_value_t = 0)]
    after: u64,
    /// Only this tenant's records. A tenant's token gets only its own in any case
    #[arg(long, value_name = "NAME")]
    tenant: Option<String>,
}

impl Audit {
    pub async fn run(self, connection: &Connection) -> Result<()> {
        let client = connection.open().await?;
        let (mut next, mut records) = self.open(&client).await?;
        if next.is_none() && !connection.json {
            output::note("There are no such records.");
        }
        while let Some(record) = next {
            let is_wanted = self.tenant.as_ref().is_none_or(|tenant| *tenant == record.tenant);
            ensure!(is_wanted, "the token is of the tenant `{}`, and cannot read another's records", record.tenant);
            output::json_or_text(connection.json, &record, &text(&record))?;
            next = records.try_next().await?;
        }
        Ok(())
    }

    /// Returns the first record and the rest. Only the service knows whether the token is a tenant's or an operator's,
    /// so both routes are tried.
    async fn open(&self, client: &Client) -> Result<(Option<AuditRecord>, Items<AuditRecord>)> {
        let mut own = client.read_audit(self.after);
        let refusal = match own.try_next().await {
            Err(error) if error.kind() == ErrorKind::PermissionDenied => error,
            first => return Ok((first?, own)),
        };
        let mut all = client.export_audit(self.tenant.as_deref(), self.after);
        match all.try_next().await {
            // It is a tenant's token after all, and the first refusal names the right that it lacks.
            Err(error) if error.kind() == ErrorKind::PermissionDenied => Err(refusal.into()),
            first => Ok((first?, all)),
        }
    }
}

fn text(record: &AuditRecord) -> String {
    let mut parts = vec![record.sequence.to_string(), time(record.time), record.action.clone()];
    let named = [
        ("tenant", &record.tenant),
        ("token", &record.token),
        ("subject", &record.subject),
        ("operation", &record.operation),
    ];
    for (name, value) in named {
        if !value.is_empty() {
            parts.push(format!("{name}={value}"));
        }
    }
    if !matches!(record.detail_json.as_str(), "" | "{}") {
        parts.push(record.detail_json.clone());
    }
    one_line(&parts.join("  "))
}
