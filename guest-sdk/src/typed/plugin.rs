//! The plugin that serves a generated SDK's resources.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use crate::boundary::{Host, host};
use crate::executor::{Scope, Site};
use crate::{Package, Properties};

pub struct Plugin {
    pub name: &'static str,
    pub version: Option<&'static str>,
    pub server: Option<&'static str>,
    pub parameterization: Option<Parameters>,
    pub extension: Option<Parameters>,
}

pub struct Parameters {
    pub name: &'static str,
    pub version: &'static str,
    pub value: &'static [u8],
}

struct Registered {
    /// The host identifies the run. In a native build, many runs may follow one another on one thread.
    run: Weak<dyn Host>,
    plugin: &'static Plugin,
    package: Package,
}

thread_local! {
    static REGISTERED: RefCell<Vec<Registered>> = const { RefCell::new(Vec::new()) };
}

impl Plugin {
    /// Sets the options that select this plugin. The program's own options are set later, and so override these.
    ///
    /// This function is never inlined, so that the linker keeps the object file that holds `self`, and with it that
    /// file's custom section.
    #[track_caller]
    #[inline(never)]
    pub(super) fn select(&'static self, options: &mut Properties) {
        if self.parameterization.is_some() || self.extension.is_some() {
            options.set("package", self.package());
            return;
        }
        for (key, value) in [("version", self.version), ("pluginDownloadURL", self.server)] {
            if let Some(value) = value {
                options.set(key, value);
            }
        }
    }

    #[track_caller]
    fn package(&'static self) -> Package {
        let run = Rc::downgrade(&host());
        let known = REGISTERED.with_borrow_mut(|registered| {
            registered.retain(|entry| entry.run.ptr_eq(&run));
            let entry = registered.iter().find(|entry| std::ptr::eq(entry.plugin, self))?;
            Some(entry.package.clone())
        });
        if let Some(package) = known {
            return package;
        }
        // The package belongs to the stack, and outlives the component or the callback that first uses it.
        let site = Site::caller();
        let package = Scope::default().enter(|| self.register(site));
        REGISTERED.with_borrow_mut(|all| all.push(Registered { run, plugin: self, package: package.clone() }));
        package
    }

    fn register(&self, site: Site) -> Package {
        let mut package = Package::declare(self.name, site);
        if let Some(version) = self.version {
            package = package.version(version);
        }
        if let Some(server) = self.server {
            package = package.plugin_download_url(server);
        }
        if let Some(parameters) = &self.parameterization {
            package = package.parameterized(parameters.name, parameters.version, parameters.value);
        }
        if let Some(parameters) = &self.extension {
            package = package.extended(parameters.name, parameters.version, parameters.value);
        }
        package.register()
    }
}
