//! Uploaded projects. A project is a component whose bytes are a manifest, and whose files are among the tenant's
//! contents.

mod checkouts;
mod defaults;
mod runtimes;

use std::collections::{HashMap, HashSet};

use wardian_project_archive::{
    ArchiveError, Digest, Entry, EntryKind, MAX_LISTED_BYTES, Manifest, ProgramKind, Tree, decompress,
};
use wardian_service_store::{Component, Records};

pub(crate) use self::checkouts::{Checkout, Checkouts};
pub(crate) use self::defaults::{apply_declarations, mark_declared_secrets};
pub(crate) use self::runtimes::Runtimes;
use crate::error::{Result, ServiceError};

/// The compressed listings of a manifest, by their digests.
pub(crate) struct Listings(HashMap<String, Vec<u8>>);

pub(crate) fn manifest_of(records: &mut Records, project: &Component) -> Result<Manifest> {
    Ok(Manifest::parse(&records.component_bytes(&project.tenant, &project.digest)?)?)
}

/// A content that a project needs, decompressed.
pub(crate) fn inflate(contents: &HashMap<String, Vec<u8>>, digest: &Digest) -> Result<Vec<u8>, ArchiveError> {
    decompress(contents.get(digest.as_str()).ok_or_else(|| ArchiveError::Lacks(digest.to_string()))?, digest)
}

/// The digests of the needed contents that the tenant lacks. A content whose length is given must have that length.
pub(crate) fn missing<'a>(
    records: &mut Records,
    tenant: &str,
    needed: impl Iterator<Item = (&'a Digest, Option<u64>)>,
) -> Result<Vec<String>> {
    let needed = HashSet::<_>::from_iter(needed);
    let lengths = records.content_lengths(tenant, &texts(needed.iter().map(|(digest, _)| *digest)))?;
    let mut missing = HashSet::new();
    for (digest, stated) in needed {
        match lengths.get(digest.as_str()) {
            None => _ = missing.insert(digest.to_string()),
            Some(length) if stated.is_some_and(|stated| stated != *length as u64) => {
                return Err(ArchiveError::WrongContent(digest.clone()).into());
            }
            Some(_) => {}
        }
    }
    Ok(missing.into_iter().collect())
}

/// The contents that a manifest names itself.
pub(crate) fn named_by(manifest: &Manifest) -> impl Iterator<Item = &Digest> {
    let component = match &manifest.program {
        ProgramKind::Component { content, .. } => Some(content),
        ProgramKind::Interpreted { .. } => None,
    };
    manifest.listings.iter().chain(component)
}

impl Listings {
    pub fn read(records: &mut Records, tenant: &str, manifest: &Manifest) -> Result<Self> {
        let digests = texts(&manifest.listings);
        if records.content_lengths(tenant, &digests)?.values().sum::<i64>() as u64 > MAX_LISTED_BYTES {
            return Err(ArchiveError::ListingsTooLarge.into());
        }
        Ok(Self(records.contents(tenant, &digests)?))
    }

    /// This blocks.
    pub fn tree(&self, manifest: &Manifest) -> Result<Tree> {
        Ok(Tree::read(manifest, manifest.listings.iter().map(|digest| inflate(&self.0, digest)))?)
    }
}

/// Removes the tenant's contents that no project names, if they were uploaded before a time. It needs the tenant's lock.
pub(crate) fn remove_unused_contents(records: &mut Records, tenant: &str, before: i64) -> Result<()> {
    let mut unused = HashSet::<_>::from_iter(records.content_digests(tenant, before)?);
    if unused.is_empty() {
        return Ok(());
    }
    let mut listings = HashSet::new();
    for project in records.components(tenant, "", i64::MAX)?.iter().filter(|it| it.is_project) {
        let manifest = manifest_of(records, project)?;
        for digest in named_by(&manifest) {
            unused.remove(digest.as_str());
        }
        listings.extend(manifest.listings);
    }
    for digest in listings {
        let listing = inflate(&records.contents(tenant, &texts([&digest]))?, &digest)?;
        for Entry(_, kind) in serde_json::from_slice::<Vec<Entry>>(&listing).map_err(ServiceError::internal)? {
            if let EntryKind::File { content, .. } = kind {
                unused.remove(content.as_str());
            }
        }
    }
    Ok(records.remove_contents(tenant, &Vec::from_iter(unused))?)
}

/// The digests as the records spell them.
pub(crate) fn texts<'a>(digests: impl IntoIterator<Item = &'a Digest>) -> Vec<String> {
    digests.into_iter().map(Digest::to_string).collect()
}
