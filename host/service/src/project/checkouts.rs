//! The projects whose files are on this machine.
//!
//! Each stack has a checkout of its own, at a path that stays the same, since a program may put that path in an input.
//! The next project of the stack changes only the files that differ. Checkouts are a cache of the records.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, io};

use wardian_project_archive::{Digest, Manifest, Objects, Tree, check_out};
use wardian_service_store::{Store, Tenant};

use super::{Listings, inflate, texts};
use crate::error::{Result, ServiceError, run_blocking};

/// How many checkouts a tenant keeps that no operation is using, and for how long.
const MAX_IDLE: usize = 16;
const IDLE_TIME: Duration = Duration::from_secs(24 * 3_600);

/// About how much is fetched from the records at once.
const BATCH_BYTES: u64 = 16 << 20;

pub(crate) struct Checkouts {
    folder: PathBuf,
    /// By the names of the tenants' folders.
    tenants: Mutex<HashMap<String, Arc<tokio::sync::Mutex<OfTenant>>>>,
}

/// A checkout, which is not removed while this lives.
pub(crate) struct Checkout {
    /// The folder of the archive's files.
    pub files: PathBuf,
    /// An empty folder for the program's temporary files.
    pub temporary: PathBuf,
    _user: Arc<()>,
}

struct OfTenant {
    folder: PathBuf,
    /// By the names of the stacks' folders.
    stacks: HashMap<String, OfStack>,
}

struct OfStack {
    /// The project that the folder holds. It is empty while the files change.
    digest: String,
    used: Instant,
    /// Each [`Checkout`] holds a clone.
    users: Arc<()>,
}

impl Checkouts {
    /// Files are not synced, so whatever an earlier process has left is removed.
    pub fn new(folder: PathBuf) -> io::Result<Self> {
        for entry in folder.read_dir()? {
            fs::remove_dir_all(entry?.path())?;
        }
        Ok(Self { folder, tenants: Mutex::default() })
    }

    pub async fn check_out(
        &self,
        store: &Store,
        tenant: &Tenant,
        stack: &str,
        digest: &str,
        manifest: &Arc<Manifest>,
    ) -> Result<Checkout> {
        let mut of_tenant = self.of_tenant(tenant).lock_owned().await;
        let name = stack.replace('/', "+");
        let folder = of_tenant.folder.join("stacks").join(&name);
        let objects = of_tenant.objects();
        let new = || OfStack { digest: String::new(), used: Instant::now(), users: Arc::default() };
        let of_stack = of_tenant.stacks.entry(name).or_insert_with(new);
        let checkout =
            Checkout { files: folder.join("files"), temporary: folder.join("tmp"), _user: Arc::clone(&of_stack.users) };
        of_stack.used = Instant::now();
        if of_stack.digest != digest {
            of_stack.digest.clear();
            write_files(store, &tenant.name, manifest, objects, &checkout.files).await?;
            of_stack.digest = digest.into();
        }
        run_blocking(move || {
            remove(&checkout.temporary)
                .and_then(|()| fs::create_dir(&checkout.temporary))
                .map_err(ServiceError::from_disk)?;
            of_tenant.remove_idle().map_err(ServiceError::from_disk)?;
            Ok(checkout)
        })
        .await
    }

    /// Removes the checkouts that have been idle for long, and the files that no checkout has.
    pub async fn prune(&self) -> Result<()> {
        let tenants = Vec::from_iter(self.tenants.lock().unwrap_or_else(PoisonError::into_inner).values().cloned());
        for of_tenant in tenants {
            let mut of_tenant = of_tenant.lock_owned().await;
            let mut prune = move || of_tenant.remove_idle().and_then(|()| Objects::open(of_tenant.objects())?.prune());
            run_blocking(move || prune().map_err(ServiceError::from_disk)).await?;
        }
        Ok(())
    }

    /// A tenant that has the name of a removed one gets another folder, and so none of the other's cached bytecode.
    fn of_tenant(&self, tenant: &Tenant) -> Arc<tokio::sync::Mutex<OfTenant>> {
        let name = format!("{}.{}", tenant.name, tenant.created);
        let new = OfTenant { folder: self.folder.join(&name), stacks: HashMap::new() };
        let mut tenants = self.tenants.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(tenants.entry(name).or_insert_with(|| Arc::new(new.into())))
    }
}

impl OfTenant {
    fn objects(&self) -> PathBuf {
        self.folder.join("objects")
    }

    fn remove_idle(&mut self) -> io::Result<()> {
        let idle = self.stacks.iter().filter(|(_, stack)| Arc::strong_count(&stack.users) == 1);
        let mut idle = Vec::from_iter(idle.map(|(name, stack)| (stack.used.elapsed(), name.clone())));
        idle.sort();
        for (newer, (age, name)) in idle.into_iter().enumerate() {
            if newer >= MAX_IDLE || age > IDLE_TIME {
                self.stacks.remove(&name);
                remove(&self.folder.join("stacks").join(name))?;
            }
        }
        Ok(())
    }
}

async fn write_files(
    store: &Store,
    tenant: &str,
    manifest: &Arc<Manifest>,
    objects: PathBuf,
    folder: &Path,
) -> Result<()> {
    let read = {
        let tenant = tenant.to_owned();
        let manifest = Arc::clone(manifest);
        store.read(move |records| Listings::read(records, &tenant, &manifest))
    };
    let listings = read.await?;
    let manifest = Arc::clone(manifest);
    let (tree, objects, batches) = run_blocking(move || {
        let tree = listings.tree(&manifest)?;
        let objects = Objects::open(objects).map_err(ServiceError::from_disk)?;
        let batches = missing_in_batches(&objects, &tree);
        Ok((tree, Arc::new(objects), batches))
    })
    .await?;
    for batch in batches {
        let tenant = tenant.to_owned();
        let digests = texts(batch.iter().map(|(digest, _)| digest));
        let contents = store.read(move |records| records.contents(&tenant, &digests)).await?;
        let objects = Arc::clone(&objects);
        run_blocking(move || {
            for (digest, executable) in batch {
                objects.add(&digest, executable, &inflate(&contents, &digest)?).map_err(ServiceError::from_disk)?;
            }
            Ok(())
        })
        .await?;
    }
    let folder = folder.to_owned();
    run_blocking(move || check_out(&tree, &objects, &folder).map_err(ServiceError::from_disk)).await
}

fn missing_in_batches(objects: &Objects, tree: &Tree) -> Vec<Vec<(Digest, bool)>> {
    let mut batches = Vec::new();
    let mut batch = Vec::new();
    let mut bytes = 0;
    for (object, length) in objects.missing(tree) {
        batch.push(object);
        bytes += length;
        if bytes >= BATCH_BYTES {
            batches.push(std::mem::take(&mut batch));
            bytes = 0;
        }
    }
    batches.push(batch);
    batches
}

fn remove(folder: &Path) -> io::Result<()> {
    if folder.exists() { fs::remove_dir_all(folder) } else { Ok(()) }
}
