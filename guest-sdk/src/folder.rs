//! A folder of the project as inputs: each file as an asset, or all of them in a zip file.

use std::collections::BTreeMap;
use std::fs;

use serde::Serialize;

use crate::boundary::wit::QueryKind;
use crate::{Asset, Context, Error, Invoke, Output, Result};

/// A deeper folder is taken for a loop of links.
const MAX_DEPTH: usize = 32;

/// The constants of the 128-bit FNV-1a. Stacks store its results, so it can never be changed for another hash.
const FNV_OFFSET: u128 = 0x6c62272e07bb014262b821756295c58d;
const FNV_PRIME: u128 = 0x0000000001000000000000000000013b;

impl Asset {
    /// Every file in a folder, at any depth, by its path in that folder with `/` between the names. The folder is
    /// relative to the program's. Links are followed, and an error names the path that cannot be read.
    ///
    /// ```no_run
    /// # use wardian::{Asset, prelude::*};
    /// # fn example() -> Result<()> {
    /// for (key, file) in Asset::in_folder("site")? {
    ///     Resource::custom("aws:s3/bucketObject:BucketObject", &key).input("key", &key).input("source", file).create();
    /// }
    /// # Ok(())
    /// # }
    /// ```
    #[track_caller]
    pub fn in_folder(folder: &str) -> Result<BTreeMap<String, Asset>> {
        let mut assets = BTreeMap::new();
        // Each folder's path, the start of its files' keys, and its depth.
        let mut pending = vec![(folder.to_owned(), String::new(), 0)];
        while let Some((folder, prefix, depth)) = pending.pop() {
            if depth > MAX_DEPTH {
                return Err(Error::new(format_args!(
                    "`{folder}` is over {MAX_DEPTH} folders deep; remove any loop of links"
                )));
            }
            let unreadable = format!("cannot read the folder `{folder}`");
            for entry in fs::read_dir(&folder).context(&unreadable)? {
                let name = entry.context(&unreadable)?.file_name();
                let name = name.to_str().context(format_args!("a name in `{folder}` is not UTF-8"))?;
                let path = format!("{}/{name}", folder.trim_end_matches('/'));
                if fs::metadata(&path).context(format_args!("cannot read `{path}`"))?.is_dir() {
                    pending.push((path, format!("{prefix}{name}/"), depth + 1));
                } else {
                    assets.insert(format!("{prefix}{name}"), Asset::Path(path));
                }
            }
        }
        Ok(assets)
    }

    /// The file that this asset is, for a provider that takes a path. `None` for a text or a URI.
    pub fn path(&self) -> Option<&str> {
        if let Asset::Path(path) = self { Some(path) } else { None }
    }

    /// A text that changes when the asset's content does, for a provider that takes a path and would not notice that.
    /// It is no cryptographic hash. A URI has none.
    #[track_caller]
    pub fn fingerprint(&self) -> Result<String> {
        let content = match self {
            Asset::Text(text) => text.clone().into_bytes(),
            Asset::Path(path) => fs::read(path).context(format_args!("cannot read `{path}`"))?,
            Asset::Uri(_) => crate::bail!("only the engine fetches an asset's URI, so it has no fingerprint"),
        };
        let hash = content.iter().fold(FNV_OFFSET, |hash, byte| (hash ^ u128::from(*byte)).wrapping_mul(FNV_PRIME));
        Ok(format!("{hash:032x}"))
    }
}

/// A zip file of a folder, for a provider that takes a file's path where Pulumi's own take an archive.
///
/// The host makes the file in `.wardian`, in the program's folder. Its bytes depend only on the files' names, their
/// contents and whether they are executable. Its path changes when its bytes do, so a resource that is given the path
/// is updated just then.
///
/// ```no_run
/// # use wardian::{Zip, prelude::*};
/// let code = Zip::of_folder("function");
/// Resource::custom("aws:index/lambdaFunction:LambdaFunction", "api")
///     .input("filename", code.path())
///     .input("sourceCodeHash", code.base64_sha256())
///     .create();
/// ```
#[derive(Clone)]
pub struct Zip(Output<BTreeMap<String, String>>);

impl Zip {
    /// Zips every file in a folder, which is relative to the program's.
    #[track_caller]
    pub fn of_folder(folder: impl Serialize) -> Self {
        Self(Invoke::declare(QueryKind::Host, "zip").input("folder", folder).call())
    }

    /// The file's path, as a provider can open it.
    #[track_caller]
    pub fn path(&self) -> Output<String> {
        self.0.at("path").required()
    }

    /// The file's SHA-256, in hexadecimal.
    #[track_caller]
    pub fn sha256(&self) -> Output<String> {
        self.0.at("sha256").required()
    }

    /// The file's SHA-256 in base64, as AWS Lambda takes it.
    #[track_caller]
    pub fn base64_sha256(&self) -> Output<String> {
        self.0.at("base64Sha256").required()
    }
}
