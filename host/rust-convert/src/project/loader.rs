//! Loads what the converter needs as it runs: schemas from the CLI, and the files of components.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use wardian_proto::loader::{GetSchemaRequest, Parameterization};
use wardian_rust_codegen::Package;
use wardian_rust_codegen::project::SchemaLoader;

use crate::{Diagnostic, Loader, PackageRequest, Source};

/// How many errors are shown. The later ones often follow from the first.
const MAX_ERRORS: usize = 20;

/// How many characters of a line an error quotes, on each side of its column.
const MARGIN: usize = 80;

pub(super) struct ProgramLoader<'a> {
    schema_loader: &'a dyn SchemaLoader,
    /// The folder of the PCL, unless the CLI sent its text.
    root: Option<PathBuf>,
    /// The text of each PCL file loaded so far, by its path from the root.
    texts: BTreeMap<String, String>,
    /// The schemas loaded so far, by their packages' names.
    pub schemas: BTreeMap<String, String>,
}

impl<'a> ProgramLoader<'a> {
    pub fn for_folder(schema_loader: &'a dyn SchemaLoader, root: PathBuf) -> Self {
        Self { root: Some(root), ..Self::for_texts(schema_loader, BTreeMap::new()) }
    }

    pub fn for_texts(schema_loader: &'a dyn SchemaLoader, texts: BTreeMap<String, String>) -> Self {
        Self { schema_loader, root: None, texts, schemas: BTreeMap::new() }
    }

    /// Quotes each diagnostic's line, since PCL that came from another language is gone when the command ends.
    pub fn describe(&self, diagnostics: &[Diagnostic]) -> String {
        let shown = diagnostics.iter().take(MAX_ERRORS);
        let mut parts: Vec<_> = shown.map(|diagnostic| self.with_source_line(diagnostic)).collect();
        if diagnostics.len() > MAX_ERRORS {
            parts.push(format!("and {} more", diagnostics.len() - MAX_ERRORS));
        }
        parts.join("\n")
    }

    fn with_source_line(&self, diagnostic: &Diagnostic) -> String {
        let text = self.texts.get(&diagnostic.file).map_or("", |text| text.trim_start_matches('\u{feff}'));
        let line = diagnostic.start.line.checked_sub(1).and_then(|index| text.lines().nth(index));
        let Some(line) = line else { return diagnostic.to_string() };
        let before = diagnostic.start.column.saturating_sub(1);
        let shown = line.chars().skip(before.saturating_sub(MARGIN)).take(2 * MARGIN);
        let shown: String = shown.map(|letter| if letter == '\t' { ' ' } else { letter }).collect();
        format!("{diagnostic}\n    {shown}\n    {}^", " ".repeat(before.min(MARGIN)))
    }
}

impl Loader for ProgramLoader<'_> {
    fn package(&mut self, request: &PackageRequest) -> Result<Package, String> {
        let PackageRequest { name, version, download_url, parameterization } = request.clone();
        let request = GetSchemaRequest {
            package: name,
            version: version.unwrap_or_default(),
            download_url: download_url.unwrap_or_default(),
            parameterization: parameterization.map(|given| Parameterization {
                name: given.name,
                version: given.version,
                value: given.value,
            }),
        };
        let schema = self.schema_loader.load(request)?;
        let package = Package::parse(&schema).map_err(|error| error.to_string())?;
        self.schemas.insert(package.name().into(), schema);
        Ok(package)
    }

    fn folder(&mut self, path: &str) -> Result<Vec<Source>, String> {
        let prefix = if path.is_empty() { String::new() } else { format!("{path}/") };
        if let Some(root) = &self.root {
            let files = pcl_files(&root.join(path)).map_err(|error| format!("cannot read `{path}`: {error}"))?;
            for name in files {
                let path = format!("{prefix}{name}");
                let text =
                    fs::read_to_string(root.join(&path)).map_err(|error| format!("cannot read `{path}`: {error}"))?;
                self.texts.insert(path, text);
            }
        }
        let is_in_folder = |path: &str| path.strip_prefix(&prefix).is_some_and(|name| !name.contains('/'));
        let inside = self.texts.iter().filter(|(path, _)| is_in_folder(path));
        Ok(inside.map(|(path, text)| Source { path: path.clone(), text: text.clone() }).collect())
    }
}

/// The names of the `.pp` files directly in a folder.
pub(super) fn pcl_files(folder: &Path) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.ends_with(".pp") && entry.path().is_file() {
            names.push(name);
        }
    }
    Ok(names)
}
