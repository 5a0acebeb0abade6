//! Limits a tenant's rate of requests over all API servers, with the generic cell rate algorithm (GCRA).

use std::time::Duration;

use wardian_service_store::SqlValue;

use crate::{Postgres, Result};

const UPDATE_ARRIVAL_TIME: &str = "INSERT INTO paces VALUES (?1, clock() + ?2) ON CONFLICT (tenant)
    DO UPDATE SET due = greatest(paces.due, clock()) + ?2 WHERE paces.due + ?2 <= clock() + ?3 RETURNING due";

impl Postgres {
    /// Returns whether a request is allowed. It moves the tenant's theoretical arrival time on by `cost`, unless that
    /// would put the time more than `burst` ahead of the clock.
    pub async fn allow_request(&self, tenant: &str, cost: Duration, burst: Duration) -> Result<bool> {
        let parameters = [SqlValue::Text(tenant.into()), microseconds(cost), microseconds(burst)];
        Ok(!self.statement(UPDATE_ARRIVAL_TIME, parameters).await?.is_empty())
    }
}

/// A time as `clock()` counts it.
pub(crate) fn microseconds(time: Duration) -> SqlValue {
    SqlValue::Integer(time.as_micros() as i64)
}
