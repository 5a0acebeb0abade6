//! A Python environment, as its files describe it.

use std::path::{Path, PathBuf};

use wardian_project::input_file;

use crate::machine::{children, real_paths};

/// A virtual environment, or an installation of Python. All paths but `executable` are real.
#[derive(Debug)]
pub(crate) struct Environment {
    pub prefix: PathBuf,
    pub executable: PathBuf,
    pub is_virtual: bool,
    /// The interpreter is Python 3 with this minor version.
    pub minor: u32,
    /// The folders of installed packages, in the order of `sys.path`.
    pub site_directories: Vec<PathBuf>,
    /// The interpreter's standard library, if it is on this machine.
    pub stdlib: Option<PathBuf>,
}

impl Environment {
    /// `None` if the folder is not a virtual environment.
    pub fn in_folder(folder: &Path, home: Option<&Path>) -> Option<Self> {
        let prefix = folder.canonicalize().ok()?;
        let config = input_file::text(&prefix.join("pyvenv.cfg")).ok()?;
        let setting = |wanted: &str| {
            let mut pairs = config.lines().filter_map(|line| line.split_once('='));
            pairs.find(|(key, _)| key.trim() == wanted).map(|(_, value)| value.trim())
        };
        // An environment that was made again with another Python still has the former one's folder.
        let stated = setting("version").or(setting("version_info")).and_then(minor_of);
        let libraries = children(&prefix.join("lib"));
        let names = libraries.iter().filter_map(|path| path.file_name()?.to_str());
        let mut versioned = names.filter_map(|name| Some((name, minor_of(name.strip_prefix("python")?)?)));
        let (library, minor) = versioned.find(|(_, minor)| stated.is_none_or(|stated| stated == *minor))?;

        let executable = prefix.join("bin/python");
        let interpreter = executable.canonicalize().ok();
        let bins = [setting("home").map(Path::new), interpreter.as_deref().and_then(Path::parent)];
        let mut bases = bins.into_iter().flatten().filter_map(Path::parent);
        let base = bases.find(|base| stdlib_of(base, library).is_some());
        let mut sites = Vec::from(["lib", "lib64"].map(|lib| prefix.join(lib).join(library).join("site-packages")));
        if let Some(base) = base
            && setting("include-system-site-packages").is_some_and(|value| value.eq_ignore_ascii_case("true"))
        {
            sites.extend(system_sites(base, library, home));
        }
        // One environment may extend another, through a `.pth` file.
        let linked = Vec::from_iter(sites.iter().flat_map(|site| linked_from(site)));
        sites.extend(linked);
        let stdlib = base.and_then(|base| stdlib_of(base, library));
        Some(Self { prefix, executable, is_virtual: true, minor, site_directories: existing(sites), stdlib })
    }

    /// The environment of an interpreter. `None` if its files do not show it, as for a version manager's script.
    pub fn of_interpreter(executable: &Path, home: Option<&Path>) -> Option<Self> {
        if let Some(environment) = Self::in_folder(executable.parent()?.parent()?, home) {
            return Some(environment);
        }
        let executable = executable.canonicalize().ok()?;
        let library = executable.file_name()?.to_str()?;
        let minor = minor_of(library.strip_prefix("python")?)?;
        let prefix = executable.parent()?.parent()?.to_owned();
        let site_directories = existing(system_sites(&prefix, library, home));
        let stdlib = stdlib_of(&prefix, library);
        Some(Self { prefix, executable, is_virtual: false, minor, site_directories, stdlib })
    }

    /// The names of the commands that a virtual environment puts first on `PATH`.
    pub fn commands(&self) -> Vec<PathBuf> {
        if !self.is_virtual {
            return Vec::new();
        }
        children(&self.prefix.join("bin")).iter().filter_map(|path| path.file_name().map(PathBuf::from)).collect()
    }
}

/// The paths that the `.pth` files in a folder name. A comment or an `import` gives one that does not exist.
pub(crate) fn linked_from(site: &Path) -> Vec<PathBuf> {
    children(site).iter().flat_map(|file| linked_by(file)).map(|line| site.join(line)).collect()
}

/// The lines of a file, if it is a `.pth` file.
pub(crate) fn linked_by(file: &Path) -> Vec<String> {
    if file.extension().is_none_or(|extension| extension != "pth") {
        return Vec::new();
    }
    input_file::text(file).unwrap_or_default().lines().map(|line| line.trim_end().to_owned()).collect()
}

/// Reads `3.11`, `3.11.7` or `3.13t`.
fn minor_of(version: &str) -> Option<u32> {
    version.strip_prefix("3.")?.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
}

/// `library` is a name such as `python3.11`.
fn stdlib_of(prefix: &Path, library: &str) -> Option<PathBuf> {
    let folders = real_paths(["lib", "lib64"].map(|lib| prefix.join(lib).join(library)));
    folders.into_iter().find(|folder| folder.ends_with(library) && folder.join("os.py").is_file())
}

/// The user's own folder of packages, and then the installation's as CPython, Fedora and Debian lay them out.
fn system_sites(prefix: &Path, library: &str, home: Option<&Path>) -> Vec<PathBuf> {
    let mut sites = Vec::from_iter(home.map(|home| home.join(".local/lib").join(library).join("site-packages")));
    for lib in ["local/lib64", "local/lib", "lib64", "lib"] {
        sites.extend(["site-packages", "dist-packages"].map(|name| prefix.join(lib).join(library).join(name)));
    }
    sites.push(prefix.join("lib/python3/dist-packages"));
    sites
}

/// A link to a folder of another name is left out, since the program may read all that these folders hold.
fn existing(sites: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for site in real_paths(sites) {
        if (site.ends_with("site-packages") || site.ends_with("dist-packages")) && !found.contains(&site) {
            found.push(site);
        }
    }
    found
}
