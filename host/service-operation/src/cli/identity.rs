//! Keeps fresh tokens in the files that an operation's providers read.

use std::collections::BTreeMap;
use std::future::pending;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_std::ambient_authority;
use cap_std::fs::Dir;
use wardian_atomic_file::{AtomicFile, Readers};

use super::workspace::Workspace;
use crate::RunningOperation;

/// How often tokens are replaced within their lifetime.
const RENEWALS: u32 = 3;

#[derive(Clone)]
pub(super) struct TokenFiles {
    operation: Arc<RunningOperation>,
    /// Providers can write to this folder, and no link that they leave there leads out of a `Dir`.
    home: Arc<Dir>,
}

pub(super) fn path(workspace: &Workspace, variable: &str) -> PathBuf {
    workspace.home().join(file_name(variable))
}

fn file_name(variable: &str) -> String {
    format!("identity-{variable}")
}

impl TokenFiles {
    /// Writes the first tokens, if the operation has an identity.
    pub async fn create(operation: &Arc<RunningOperation>, workspace: &Workspace) -> io::Result<Self> {
        let home = Dir::open_ambient_dir(workspace.home(), ambient_authority())?;
        let files = Self { operation: Arc::clone(operation), home: home.into() };
        files.renew().await?;
        Ok(files)
    }

    pub async fn keep_fresh<Never>(&self) -> Never {
        let Some(identity) = &self.operation.spec.identity else { return pending().await };
        loop {
            tokio::time::sleep(identity.lifetime / RENEWALS).await;
            if let Err(error) = self.renew().await {
                tracing::warn!(%error, "an operation's identity could not be renewed");
            }
        }
    }

    async fn renew(&self) -> io::Result<()> {
        let files = self.clone();
        tokio::task::spawn_blocking(move || files.write()).await?
    }

    fn write(&self) -> io::Result<()> {
        let Some(identity) = &self.operation.spec.identity else { return Ok(()) };
        let mut tokens = BTreeMap::new();
        for (variable, audience) in &identity.files {
            tokens.insert(file_name(variable), identity.issuer.issue(audience)?);
        }
        self.operation.sanitizer.add_tokens(tokens.values());
        for (name, token) in tokens {
            let mut file = AtomicFile::create_in(self.home.try_clone()?, Path::new(&name), Readers::Owner)?;
            file.write_all(token.as_bytes())?;
            file.commit()?;
        }
        Ok(())
    }
}
