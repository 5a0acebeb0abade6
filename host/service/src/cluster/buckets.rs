//! A PostgreSQL backend for each tenant, which an engine can use only for as long as its operation has the stack.

use std::io;
use std::net::SocketAddr;

use tokio::net::TcpStream;
use wardian_checkpoint::Checkpoint;
use wardian_service_operation::{Relay, StackName, StateAccess, random_hex};
use wardian_service_postgres::{Bucket, Pass, Postgres};
use wardian_service_store::{Access, Error, Kind, Operation, Records, Transaction};

use crate::state::{Backend, MAX_STATE_BYTES, layout, stack_of};

pub(super) struct Buckets(pub Postgres);

struct Passage(Pass);

impl Buckets {
    /// Changes a tenant's bucket, if the operation is still this worker's.
    ///
    /// Whoever takes an operation over changes the claim first, and then takes the bucket's lock. So a change here either
    /// sees the new claim, or is there for the new worker to see.
    fn change<T>(
        &self,
        operation: &Operation,
        work: impl FnOnce(&mut dyn Transaction, &Bucket, &StackName) -> Result<T, Error>,
    ) -> io::Result<T> {
        let (bucket, stack) = (Bucket::of(&operation.tenant), stack_of(operation)?);
        let changed = self.0.aside(|transaction| {
            bucket.lock(transaction)?;
            let is_claimed = Records::on(transaction).is_claimed(operation)?;
            is_claimed.then(|| work(transaction, &bucket, &stack)).transpose()
        });
        changed
            .map_err(io::Error::other)?
            .ok_or_else(|| io::Error::other("another worker has taken the operation over"))
    }

    /// Logs in as an engine would, with a pass to the bucket of no tenant.
    pub async fn try_out(self) -> anyhow::Result<()> {
        let try_out = move || {
            let (bucket, role) = (Bucket::of(""), format!("wardian-trial-{}", random_hex(8)));
            let pass = self.0.aside(|transaction| {
                bucket.lock(transaction)?;
                self.0.issue(transaction, &bucket, (role.clone(), random_hex(24)), Access::Read)
            })?;
            let tried = tokio::runtime::Handle::current().block_on(pass.try_out());
            self.0.revoke(&bucket, &role).and(tried)
        };
        Ok(tokio::task::spawn_blocking(try_out).await??)
    }
}

/// Whoever takes an operation over can tell the role from its record.
fn role(operation: &Operation) -> String {
    format!("wardian-{}-{}", operation.id, operation.attempts)
}

impl Backend for Buckets {
    fn admit(&self, operation: &Operation) -> io::Result<StateAccess> {
        let access = if operation.kind == Kind::Preview { Access::Read } else { Access::Write };
        let pass = self.change(operation, |transaction, bucket, stack| {
            bucket.create(transaction, layout::META.0, layout::META.1.into())?;
            bucket.create(transaction, &layout::checkpoint(stack), Checkpoint::blank(&stack.qualified()).into())?;
            self.0.issue(transaction, bucket, (role(operation), random_hex(24)), access)
        });
        Ok(StateAccess::Server(Box::new(Passage(pass?))))
    }

    fn dismiss(&self, operation: &Operation) -> io::Result<()> {
        self.0.revoke(&Bucket::of(&operation.tenant), &role(operation)).map_err(io::Error::other)
    }

    fn read(&self, tenant: &str, stack: &StackName) -> io::Result<Option<Vec<u8>>> {
        let (bucket, key) = (Bucket::of(tenant), layout::checkpoint(stack));
        self.0.aside(|transaction| bucket.read(transaction, &key, MAX_STATE_BYTES)).map_err(io::Error::other)
    }

    /// The server writes a state whole, or not at all.
    fn mend(&self, _: &Operation) -> io::Result<bool> {
        Ok(false)
    }

    fn unlock(&self, operation: &Operation) -> io::Result<()> {
        self.change(operation, |transaction, bucket, stack| bucket.remove(transaction, &layout::locks(stack)))
    }

    fn tidy(&self, operation: &Operation) -> io::Result<()> {
        self.change(operation, |transaction, bucket, stack| {
            bucket.remove(transaction, &layout::history(stack))?;
            bucket.remove(transaction, &(layout::checkpoint(stack) + ".bak"))
        })
    }
}

#[tonic::async_trait]
impl Relay for Passage {
    fn url(&self, address: SocketAddr) -> String {
        self.0.url(address)
    }

    fn secret(&self) -> String {
        self.0.password().to_owned()
    }

    async fn carry(&self, connection: TcpStream) -> io::Result<()> {
        self.0.carry(connection).await
    }
}
