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
    /// Each run has a host of its own, and natively many runs may follow one another on a thread.
    run: Weak<dyn Host>,
    plugin: &'static Plugin,
    package: Package,
}

thread_local! {
    static REGISTERED: RefCell<Vec<Registered>> = const { RefCell::new(Vec::new()) };
}

impl Plugin {
    /// Sets the options that choose this plugin. The program's own come later, and so win.
    ///
    /// It is never inlined, so that the linker keeps the object that holds `self`, and the custom section beside it.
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
            registered.retain(|it| it.run.ptr_eq(&run));
            registered.iter().find(|it| std::ptr::eq(it.plugin, self)).map(|it| it.package.clone())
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
        if let Some(it) = &self.parameterization {
            package = package.parameterized(it.name, it.version, it.value);
        }
        if let Some(it) = &self.extension {
            package = package.extended(it.name, it.version, it.value);
        }
        package.register()
    }
}
