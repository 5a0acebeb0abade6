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
        let (mut next, mut records) = self.open(&connection.open().await?).await?;
        if next.is_none() && !connection.json {
            output::note("There are no such records.");
        }
        while let Some(record) = next {
            let is_wanted = self.tenant.as_ref().is_none_or(|tenant| *tenant == record.tenant);
            ensure!(is_wanted, "the token is of the tenant `{}`, and cannot read another's records", record.tenant);
            output::either(connection.json, &record, &text(&record))?;
            next = records.try_next().await?;
        }
        Ok(())
    }

    /// Only the service knows which kind a token is, so each kind's route is tried.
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
    let named = [("tenant", &record.tenant), ("token", &record.token), ("operation", &record.operation)];
    parts.extend(named.iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| format!("{name}={value}")));
    parts.extend(Some(record.detail_json.clone()).filter(|detail| !["", "{}"].contains(&detail.as_str())));
    one_line(&parts.join("  "))
}
