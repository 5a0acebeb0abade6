//! Does what the engine asks of a provider.

use super::package::Package;
use super::{Construct, Object, Reader, answer, assignment};
use crate::data::Data;
use crate::executor::Site;
use crate::output::Marks;
use crate::{Error, Options, Properties, Resource, Result, object};

/// Offers components to programs in any language. The entry point lists them, and ends with [`serve`](Self::serve).
///
/// The entry point runs afresh for each request, in a sandbox of its own.
#[must_use = "finish it with `.serve()`"]
pub struct Provider {
    name: String,
    version: String,
    description: String,
    request: Request,
}

/// A request is met as soon as what it asks for is listed, so that reports can name the line of that listing.
enum Request {
    Describe(Package),
    Construct { token: String, name: String, inputs: Data, options: Options },
    Call { token: String, inputs: Data },
    Ended(Result<()>),
}

impl Provider {
    /// A provider for the package `name`, which is the first part of its components' types. Its version is semantic.
    #[track_caller]
    pub fn new(name: &str, version: &str) -> Self {
        let (kind, mut asked) = assignment().unwrap_or_default();
        let inputs = asked.0.remove("inputs").unwrap_or_else(|| Data::Map(Properties::new()));
        let request = match kind.as_str() {
            "describe-provider" => Request::Describe(Package::new(name)),
            "construct" => {
                let (token, name) = (asked.take_text("type"), asked.take_text("name"));
                Request::Construct { token, name, inputs, options: Options(asked.take_map("options")) }
            }
            "call" => Request::Call { token: asked.take_text("token"), inputs },
            _ => Request::Ended(Err(Error::new(format_args!(
                "`{name}` is a provider, and was run as something else\n\
                 help: give its folder a PulumiPlugin.yaml, and add that to a project with `pulumi package add FOLDER`"
            )))),
        };
        Self { name: name.into(), version: version.into(), description: String::new(), request }
    }

    /// Says what the package is for.
    pub fn description(self, description: &str) -> Self {
        Self { description: description.into(), ..self }
    }

    /// Offers a component.
    #[track_caller]
    pub fn component<T: Construct>(mut self) -> Self {
        let site = Site::caller();
        match &mut self.request {
            Request::Describe(package) => {
                if let Err(mistake) = package.add_component::<T>() {
                    self.request = Request::Ended(Err(Error::at(site, mistake)));
                }
            }
            Request::Construct { token, name, inputs, options } if token == T::TYPE => {
                self.request = Request::Ended(construct::<T>(name, inputs, options));
            }
            _ => {}
        }
        self
    }

    /// Offers a method of a component that is listed before it. Its token is `COMPONENT_TYPE/name`.
    ///
    /// `body` is given the component, whose outputs it can read, and may declare resources.
    ///
    /// ```no_run
    /// # use wardian::prelude::*;
    /// # use wardian::provider::{Provider, Schema};
    /// #[derive(Schema)]
    /// struct Size {
    ///     bytes: Output<usize>,
    /// }
    ///
    /// fn with_size(provider: Provider) -> Provider {
    ///     provider.method("web:index:Page/size", "How large the page is.", |page, (): ()| {
    ///         Ok(Size { bytes: page.output::<String>("html").map(|html| html.len()) })
    ///     })
    /// }
    /// ```
    #[track_caller]
    pub fn method<Args: Object, Outputs: Object>(
        mut self,
        token: &str,
        description: &str,
        body: impl FnOnce(&Resource, Args) -> Result<Outputs>,
    ) -> Self {
        let site = Site::caller();
        match &mut self.request {
            Request::Describe(package) => {
                if let Err(mistake) = package.add_method::<Args, Outputs>(token, description) {
                    self.request = Request::Ended(Err(Error::at(site, mistake)));
                }
            }
            Request::Call { token: asked, inputs } if asked == token => {
                let outputs = receiver(token, inputs, site)
                    .and_then(|component| body(&component, read(inputs, "argument", token, site)?));
                self.request = Request::Ended(outputs.map(|outputs| answer(outputs, site)));
            }
            _ => {}
        }
        self
    }

    /// Ends the list. Return this from the entry point.
    #[track_caller]
    pub fn serve(self) -> Result<()> {
        match self.request {
            Request::Describe(package) => {
                answer(object! { "schema" => package.finish(&self.version, &self.description) }, Site::caller());
                Ok(())
            }
            Request::Construct { token, .. } | Request::Call { token, .. } => Err(Error::new(format_args!(
                "the provider `{}` has no `{token}`\nhelp: check the name, or make the program's SDK again with `pulumi install`",
                self.name
            ))),
            Request::Ended(result) => result,
        }
    }
}

#[track_caller]
fn construct<T: Construct>(name: &str, inputs: &Data, options: &mut Options) -> Result<()> {
    let site = Site::caller();
    let declaration = T::declare(name, read(inputs, "input", T::TYPE, site)?).options(|own| {
        std::mem::swap(own, options);
        own
    });
    answer(object! { "resource" => declaration.create()? }, site);
    Ok(())
}

fn read<T: Object>(inputs: &Data, noun: &str, token: &str, site: Site) -> Result<T> {
    T::read(Reader::new(inputs)).map_err(|misfit| Error::at(site, misfit.about(noun, token)))
}

fn receiver(token: &str, inputs: &Data, site: Site) -> Result<Resource> {
    let marks = &mut Marks::default();
    match inputs.entry("__self__", marks).map(|data| data.unmarked(marks)) {
        Some(Data::Resource(component)) => Ok(component.clone()),
        _ => Err(Error::at(site, format_args!("the method `{token}` was called without its component"))),
    }
}
