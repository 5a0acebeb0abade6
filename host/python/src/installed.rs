//! The distributions that an environment has installed, and the provider plugins that they name.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use url::Url;
use wardian_project::{Dependency, Plugin, PluginRecord, input_file};

use crate::environment::Environment;
use crate::machine::children;

pub(crate) const SDK: &str = "pulumi";

/// An installed distribution, as the name of its `.dist-info` folder gives it.
pub(crate) struct Distribution {
    /// In lower case, with `_` between its words.
    pub name: String,
    pub version: String,
    folder: PathBuf,
}

/// In the order of `sys.path`.
pub(crate) fn distributions(environment: &Environment) -> Vec<Distribution> {
    environment.site_directories.iter().flat_map(|site| children(site)).filter_map(Distribution::in_folder).collect()
}

pub(crate) fn version_of(distributions: &[Distribution], name: &str) -> Option<String> {
    distributions.iter().find(|distribution| distribution.name == name).map(|found| found.version.clone())
}

impl Distribution {
    fn in_folder(folder: PathBuf) -> Option<Self> {
        let (name, version) = folder.file_name()?.to_str()?.strip_suffix(".dist-info")?.rsplit_once('-')?;
        Some(Self { name: normal_name(name), version: version.to_owned(), folder })
    }

    /// The folder of its source, if it is an editable install.
    pub fn editable_source(&self) -> Option<PathBuf> {
        let origin: serde_json::Value = read_json(&self.folder.join("direct_url.json"))?;
        if origin["dir_info"]["editable"] != true {
            return None;
        }
        let root = Url::parse(origin["url"].as_str()?).ok()?.to_file_path().ok()?;
        Some(root.join(origin["subdirectory"].as_str().unwrap_or_default()))
    }

    /// The values of a field in its metadata.
    fn field(&self, name: &str) -> Vec<String> {
        let metadata = input_file::text(&self.folder.join("METADATA")).unwrap_or_default();
        let headers = metadata.lines().take_while(|line| !line.is_empty()).filter_map(|line| line.split_once(": "));
        headers.filter(|(key, _)| *key == name).map(|(_, value)| value.to_owned()).collect()
    }
}

/// Without `transitive`, these are the SDK and the distributions that no other requires.
pub(crate) fn dependencies(distributions: &[Distribution], transitive: bool) -> BTreeSet<Dependency> {
    let requirements = distributions.iter().flat_map(|distribution| distribution.field("Requires-Dist"));
    let required: BTreeSet<_> = requirements.filter(|it| !it.contains("extra ==")).map(|it| normal_name(&it)).collect();
    let mut dependencies = BTreeSet::new();
    for distribution in distributions {
        if transitive || distribution.name == SDK || !required.contains(&distribution.name) {
            let name = distribution.field("Name").pop().unwrap_or_else(|| distribution.name.clone());
            dependencies.insert(Dependency { name, version: distribution.version.clone() });
        }
    }
    dependencies
}

/// The plugins of the packages directly in these folders.
///
/// A package whose record cannot be read names none. The engine then finds the plugin from the program's requests.
pub(crate) fn plugins(folders: &[PathBuf], distributions: &[Distribution]) -> BTreeSet<Plugin> {
    let packages = folders.iter().flat_map(|folder| children(folder));
    packages.filter_map(|package| plugin_of(&package, distributions)).collect()
}

fn plugin_of(package: &Path, distributions: &[Distribution]) -> Option<Plugin> {
    let record: PluginRecord = read_json(&package.join("pulumi-plugin.json"))?;
    let module = package.file_name()?.to_str()?;
    let name = module.strip_prefix("pulumi_").map(|name| name.replace('_', "-"));
    record.into_plugin(name.as_deref(), version_of(distributions, module).as_deref())
}

/// The name that starts a text such as `PyYAML~=6.0`, in the form in which two spellings are equal.
fn normal_name(text: &str) -> String {
    let name = text.split(|letter: char| !letter.is_alphanumeric() && !"-_.".contains(letter)).next();
    name.unwrap_or_default().to_lowercase().replace(['-', '.'], "_")
}

fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_str(&input_file::text(path).ok()?).ok()
}
