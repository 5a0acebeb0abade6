//! Converts programs of our own, against a small schema.

mod compiled;
mod errors;
mod hostile;
mod random;
mod text;
#[allow(dead_code)]
#[path = "../../../rust-codegen/tests/codegen/workspace.rs"]
mod workspace;

use std::collections::BTreeMap;
use std::fs;
use std::sync::LazyLock;

use wardian_rust_codegen::Package;
use wardian_rust_convert::{Converted, Diagnostic, Loader, PackageRequest, Source};

const FARM: &str = include_str!("../fixtures/farm.json");

/// Files by their paths, and the packages `farm` and `kubernetes`.
#[derive(Default)]
struct Folder(BTreeMap<String, String>);

impl Loader for Folder {
    fn package(&mut self, request: &PackageRequest) -> Result<Package, String> {
        static PACKAGE: LazyLock<Package> = LazyLock::new(|| Package::parse(FARM).unwrap());
        match request.name.as_str() {
            "farm" => Ok(PACKAGE.clone()),
            "kubernetes" => Ok(Package::parse(&workspace::kubernetes_schema()).unwrap()),
            _ => Err("no plugin has that name".into()),
        }
    }

    fn folder(&mut self, folder: &str) -> Result<Vec<Source>, String> {
        let files = self.0.iter().filter(|(path, _)| path.rsplit_once('/').map_or("", |(parent, _)| parent) == folder);
        Ok(files.map(|(path, text)| Source { path: path.clone(), text: text.clone() }).collect())
    }
}

impl Folder {
    fn of(main: &str) -> Self {
        Self::default().with("main.pp", main)
    }

    fn with(mut self, path: &str, text: &str) -> Self {
        self.0.insert(path.into(), text.into());
        self
    }

    fn fixture(name: &str) -> Self {
        let root = workspace::checkout().join("host/rust-convert/tests/fixtures").join(name);
        let mut folder = Self::default();
        let mut pending = vec![root.clone()];
        while let Some(path) = pending.pop() {
            match fs::read_dir(&path) {
                Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
                Err(_) => {
                    let relative = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
                    folder = folder.with(&relative, &fs::read_to_string(&path).unwrap());
                }
            }
        }
        folder
    }

    fn convert(mut self) -> Result<Converted, Vec<Diagnostic>> {
        wardian_rust_convert::project(&self.folder("").unwrap(), &mut self)
    }

    #[track_caller]
    fn converted(self) -> Converted {
        self.convert().unwrap_or_else(|errors| panic!("{}", lines(&errors)))
    }

    #[track_caller]
    fn errors(self) -> String {
        lines(&self.convert().expect_err("it was converted"))
    }
}

fn lines(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(|diagnostic| format!("{diagnostic}\n")).collect()
}
