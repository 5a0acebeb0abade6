//! A tenant's rate of requests, over all API servers.

use std::time::Duration;

use wardian_service_store::Cell;

use crate::{Postgres, Result};

const SPEND: &str = "INSERT INTO paces VALUES (?1, clock() + ?2) ON CONFLICT (tenant)
    DO UPDATE SET due = greatest(paces.due, clock()) + ?2 WHERE paces.due + ?2 <= clock() + ?3 RETURNING due";

impl Postgres {
    /// Spends `cost` of the tenant's time, unless that would put it more than `burst` ahead of the clock.
    pub async fn pace(&self, tenant: &str, cost: Duration, burst: Duration) -> Result<bool> {
        Ok(!self
            .statement(SPEND, [Cell::Text(tenant.into()), microseconds(cost), microseconds(burst)])
            .await?
            .is_empty())
    }
}

/// A time as `clock()` counts it.
pub(crate) fn microseconds(time: Duration) -> Cell {
    Cell::Integer(time.as_micros() as i64)
}
