//! What processes tell one another through the server. A message may be lost, so nothing waits for one alone.

use std::future::poll_fn;
use std::time::Duration;

use tokio_postgres::AsyncMessage;
use wardian_service_store::{Cell, Error};

use crate::errors::sort;
use crate::{Postgres, Result};

const RECONNECT_PAUSE: Duration = Duration::from_secs(1);

/// An answer that nobody has taken within a minute goes with the next.
const ANSWER: &str = "WITH old AS (DELETE FROM answers WHERE expires < clock()),
    new AS (INSERT INTO answers VALUES (?1, ?2, clock() + 60000000) ON CONFLICT DO NOTHING)
    SELECT pg_notify('wardian_changes', ?1)::TEXT";

/// From an API server, to the worker that has a claim.
pub struct Question {
    /// It has no space.
    pub id: String,
    pub claim: String,
}

impl Postgres {
    /// Hears the ID of each operation that has a new event or phase, and of each question that has been answered.
    pub async fn hear_changes<Never>(&self, hear: impl Fn(&str)) -> Never {
        self.listen("LISTEN wardian_changes", hear).await
    }

    pub async fn hear_questions<Never>(&self, hear: impl Fn(Question)) -> Never {
        let parse =
            |text: &str| text.split_once(' ').map(|(id, claim)| Question { id: id.into(), claim: claim.into() });
        self.listen("LISTEN wardian_questions", |text| parse(text).into_iter().for_each(&hear)).await
    }

    pub async fn ask(&self, Question { id, claim }: &Question) -> Result<()> {
        let sql = "SELECT pg_notify('wardian_questions', ?1)::TEXT";
        self.statement(sql, [Cell::Text(format!("{id} {claim}"))]).await.map(drop)
    }

    pub async fn answer(&self, question: &Question, body: Vec<u8>) -> Result<()> {
        self.statement(ANSWER, [Cell::Text(question.id.clone()), Cell::Bytes(body)]).await.map(drop)
    }

    pub async fn take_answer(&self, question: &Question) -> Result<Option<Vec<u8>>> {
        let sql = "DELETE FROM answers WHERE question = ?1 RETURNING body";
        match self.statement(sql, [Cell::Text(question.id.clone())]).await?.into_iter().flatten().next() {
            Some(Cell::Bytes(body)) => Ok(Some(body)),
            _ => Ok(None),
        }
    }

    async fn listen<Never>(&self, sql: &str, hear: impl Fn(&str)) -> Never {
        loop {
            if let Err(error) = self.listen_once(sql, &hear).await {
                tracing::warn!(%error, "the database's messages cannot be heard");
            }
            tokio::time::sleep(RECONNECT_PAUSE).await;
        }
    }

    async fn listen_once(&self, sql: &str, hear: &impl Fn(&str)) -> Result<()> {
        let (client, mut wire) = self.address.log_in().await?;
        let receive = async {
            while let Some(message) = poll_fn(|context| wire.poll_message(context)).await {
                if let AsyncMessage::Notification(notification) = message.map_err(sort)? {
                    hear(notification.payload());
                }
            }
            Err::<(), _>(Error::Unreachable("it closed the connection".into()))
        };
        tokio::try_join!(receive, async { client.batch_execute(sql).await.map_err(sort) }).map(drop)
    }
}
