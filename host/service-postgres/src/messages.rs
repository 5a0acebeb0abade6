//! Messages between a cluster's processes, through the server. A message may be lost, so every wait for one has a
//! timeout.

use std::future::poll_fn;
use std::time::Duration;

use tokio_postgres::AsyncMessage;
use wardian_service_store::{Error, SqlValue};

use crate::errors::classify;
use crate::{Postgres, Result};

const RECONNECT_PAUSE: Duration = Duration::from_secs(1);

/// Stores an answer, and deletes the answers that nobody has taken within a minute.
const ANSWER: &str = "WITH old AS (DELETE FROM answers WHERE expires < clock()),
    new AS (INSERT INTO answers VALUES (?1, ?2, clock() + 60000000) ON CONFLICT DO NOTHING)
    SELECT pg_notify('wardian_changes', ?1)::TEXT";

/// An API server's request for a wait graph, to the worker that has a claim.
pub struct WaitGraphQuery {
    /// The ID must not contain a space, which separates it from the claim in a message.
    pub id: String,
    pub claim: String,
}

impl Postgres {
    /// Calls `handle` with the ID of each operation that has a new event or phase, and of each query that has been
    /// answered.
    pub async fn listen_for_changes<Never>(&self, handle: impl Fn(&str)) -> Never {
        self.listen("LISTEN wardian_changes", handle).await
    }

    pub async fn listen_for_queries<Never>(&self, handle: impl Fn(WaitGraphQuery)) -> Never {
        let parse_and_handle = |text: &str| {
            if let Some((id, claim)) = text.split_once(' ') {
                handle(WaitGraphQuery { id: id.into(), claim: claim.into() });
            }
        };
        self.listen("LISTEN wardian_questions", parse_and_handle).await
    }

    pub async fn send_query(&self, WaitGraphQuery { id, claim }: &WaitGraphQuery) -> Result<()> {
        let sql = "SELECT pg_notify('wardian_questions', ?1)::TEXT";
        self.statement(sql, [SqlValue::Text(format!("{id} {claim}"))]).await.map(drop)
    }

    pub async fn answer(&self, query: &WaitGraphQuery, body: Vec<u8>) -> Result<()> {
        self.statement(ANSWER, [SqlValue::Text(query.id.clone()), SqlValue::Bytes(body)]).await.map(drop)
    }

    pub async fn take_answer(&self, query: &WaitGraphQuery) -> Result<Option<Vec<u8>>> {
        let sql = "DELETE FROM answers WHERE question = ?1 RETURNING body";
        let rows = self.statement(sql, [SqlValue::Text(query.id.clone())]).await?;
        match rows.into_iter().flatten().next() {
            Some(SqlValue::Bytes(body)) => Ok(Some(body)),
            _ => Ok(None),
        }
    }

    async fn listen<Never>(&self, sql: &str, handle: impl Fn(&str)) -> Never {
        loop {
            if let Err(error) = self.listen_once(sql, &handle).await {
                tracing::warn!(%error, "the database's messages cannot be heard");
            }
            tokio::time::sleep(RECONNECT_PAUSE).await;
        }
    }

    async fn listen_once(&self, sql: &str, handle: &impl Fn(&str)) -> Result<()> {
        let (client, mut driver) = self.address.log_in().await?;
        let receive = async {
            while let Some(message) = poll_fn(|context| driver.poll_message(context)).await {
                if let AsyncMessage::Notification(notification) = message.map_err(classify)? {
                    handle(notification.payload());
                }
            }
            Err::<(), _>(Error::Unreachable("it closed the connection".into()))
        };
        tokio::try_join!(receive, async { client.batch_execute(sql).await.map_err(classify) }).map(drop)
    }
}
