//! A PostgreSQL backend for each tenant, which an engine can use only for as long as its operation has the stack.

use std::io;
use std::net::SocketAddr;

use tokio::net::TcpStream;
use wardian_checkpoint::Checkpoint;
use wardian_service_operation::{BackendProxy, StackName, StateAccess, random_hex};
use wardian_service_postgres::{EngineRole, Postgres, StateTable};
use wardian_service_store::{Access, Error, Operation, OperationKind, Records, Transaction};

use crate::state::{Backend, MAX_STATE_BYTES, layout, stack_of};

pub(super) struct PostgresBackend(pub Postgres);

struct RoleProxy(EngineRole);

impl PostgresBackend {
    /// Changes a tenant's state table, if the operation is still this worker's.
    ///
    /// A worker that takes an operation over changes the claim first, and then takes the table's lock. So a change here
    /// either sees the new claim, or is there for the new worker to see.
    fn change<T>(
        &self,
        operation: &Operation,
        work: impl FnOnce(&mut dyn Transaction, &StateTable, &StackName) -> Result<T, Error>,
    ) -> io::Result<T> {
        let table = StateTable::of(&operation.tenant);
        let stack = stack_of(operation)?;
        let changed = self.0.transact_without_lock(|transaction| {
            table.lock(transaction)?;
            if !Records::new(transaction).is_claimed(operation)? {
                return Ok(None);
            }
            work(transaction, &table, &stack).map(Some)
        });
        changed
            .map_err(io::Error::other)?
            .ok_or_else(|| io::Error::other("another worker has taken the operation over"))
    }

    /// Checks that an engine could log in, with a role for the state table of no tenant.
    pub async fn check_login(self) -> anyhow::Result<()> {
        let check_login = move || {
            let table = StateTable::of("");
            let role = format!("wardian-trial-{}", random_hex(8));
            let engine_role = self.0.transact_without_lock(|transaction| {
                table.lock(transaction)?;
                self.0.create_role(transaction, &table, role.clone(), random_hex(24), Access::Read)
            })?;
            let tried = tokio::runtime::Handle::current().block_on(engine_role.check_login());
            self.0.revoke_role(&table, &role).and(tried)
        };
        Ok(tokio::task::spawn_blocking(check_login).await??)
    }
}

/// The role's name comes from the operation's record, so that a worker that takes the operation over can revoke it.
fn role(operation: &Operation) -> String {
    format!("wardian-{}-{}", operation.id, operation.attempts)
}

impl Backend for PostgresBackend {
    fn grant_access(&self, operation: &Operation) -> io::Result<StateAccess> {
        let access = if operation.kind == OperationKind::Preview { Access::Read } else { Access::Write };
        let engine_role = self.change(operation, |transaction, table, stack| {
            table.create(transaction, layout::META_FILE, layout::META_TEXT.into())?;
            table.create(transaction, &layout::checkpoint(stack), Checkpoint::blank(&stack.qualified()).into())?;
            self.0.create_role(transaction, table, role(operation), random_hex(24), access)
        });
        Ok(StateAccess::Server(Box::new(RoleProxy(engine_role?))))
    }

    fn revoke_access(&self, operation: &Operation) -> io::Result<()> {
        self.0.revoke_role(&StateTable::of(&operation.tenant), &role(operation)).map_err(io::Error::other)
    }

    fn read(&self, tenant: &str, stack: &StackName) -> io::Result<Option<Vec<u8>>> {
        let table = StateTable::of(tenant);
        let key = layout::checkpoint(stack);
        self.0
            .transact_without_lock(|transaction| table.read(transaction, &key, MAX_STATE_BYTES))
            .map_err(io::Error::other)
    }

    /// The server writes a state whole, or not at all.
    fn repair(&self, _: &Operation) -> io::Result<bool> {
        Ok(false)
    }

    fn unlock(&self, operation: &Operation) -> io::Result<()> {
        self.change(operation, |transaction, table, stack| table.remove(transaction, &layout::locks(stack)))
    }

    fn clean_up(&self, operation: &Operation) -> io::Result<()> {
        self.change(operation, |transaction, table, stack| {
            table.remove(transaction, &layout::history(stack))?;
            table.remove(transaction, &(layout::checkpoint(stack) + ".bak"))
        })
    }
}

#[tonic::async_trait]
impl BackendProxy for RoleProxy {
    fn url(&self, address: SocketAddr) -> String {
        self.0.url(address)
    }

    fn secret(&self) -> String {
        self.0.password().to_owned()
    }

    async fn forward(&self, connection: TcpStream) -> io::Result<()> {
        self.0.forward(connection).await
    }
}
