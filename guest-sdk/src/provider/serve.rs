//! Serves the engine's requests to a provider.

use super::package::PackageSchema;
use super::{Construct, Object, Reader, assignment, export_result};
use crate::data::Data;
use crate::executor::Site;
use crate::output::Marks;
use crate::{Error, Options, Properties, Resource, Result, object};

/// Offers components to programs in any language. The entry point adds the components, and ends with
/// [`serve`](Self::serve).
///
/// The entry point runs afresh for each request, in a sandbox of its own.
#[must_use = "finish it with `.serve()`"]
pub struct Provider {
    name: String,
    version: String,
    description: String,
    request: ProviderRequest,
}

/// A request is served as soon as the component or method that it asks for is added, so that reports can point to the
/// line that added it.
enum ProviderRequest {
    Describe(PackageSchema),
    Construct { token: String, name: String, inputs: Data, options: Options },
    Call { token: String, inputs: Data },
    Ended(Result<()>),
}

impl Provider {
    /// Creates a provider for the package `name`, which is the first part of its components' types. `version` is a
    /// semantic version.
    #[track_caller]
    pub fn new(name: &str, version: &str) -> Self {
        let (kind, mut arguments) = assignment().unwrap_or_default();
        let inputs = arguments.0.remove("inputs").unwrap_or_else(|| Data::Map(Properties::new()));
        let request = match kind.as_str() {
            "describe-provider" => ProviderRequest::Describe(PackageSchema::new(name)),
            "construct" => {
                let token = arguments.take_text("type");
                let name = arguments.take_text("name");
                ProviderRequest::Construct { token, name, inputs, options: Options(arguments.take_map("options")) }
            }
            "call" => ProviderRequest::Call { token: arguments.take_text("token"), inputs },
            _ => ProviderRequest::Ended(Err(Error::new(format_args!(
                "`{name}` is a provider, and was run as something else\n\
                 help: give its folder a PulumiPlugin.yaml, and add that to a project with `pulumi package add FOLDER`"
            )))),
        };
        Self { name: name.into(), version: version.into(), description: String::new(), request }
    }

    /// Sets the package's description in its schema.
    pub fn description(self, description: &str) -> Self {
        Self { description: description.into(), ..self }
    }

    /// Offers a component.
    #[track_caller]
    pub fn component<T: Construct>(mut self) -> Self {
        let site = Site::caller();
        match &mut self.request {
            ProviderRequest::Describe(package) => {
                if let Err(message) = package.add_component::<T>() {
                    self.request = ProviderRequest::Ended(Err(Error::at(site, message)));
                }
            }
            ProviderRequest::Construct { token, name, inputs, options } if token == T::TYPE => {
                self.request = ProviderRequest::Ended(construct::<T>(name, inputs, options));
            }
            _ => {}
        }
        self
    }

    /// Offers a method of a component that has already been added. The method's token is `COMPONENT_TYPE/name`.
    ///
    /// `body` receives the component, whose outputs it can read, and the method's arguments. It may declare resources.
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
            ProviderRequest::Describe(package) => {
                if let Err(message) = package.add_method::<Args, Outputs>(token, description) {
                    self.request = ProviderRequest::Ended(Err(Error::at(site, message)));
                }
            }
            ProviderRequest::Call { token: requested, inputs } if requested == token => {
                let outputs = receiver(token, inputs, site)
                    .and_then(|component| body(&component, read(inputs, "argument", token, site)?));
                self.request = ProviderRequest::Ended(outputs.map(|outputs| export_result(outputs, site)));
            }
            _ => {}
        }
        self
    }

    /// Finishes serving the engine's request. Return the result from the entry point.
    #[track_caller]
    pub fn serve(self) -> Result<()> {
        match self.request {
            ProviderRequest::Describe(package) => {
                export_result(object! { "schema" => package.finish(&self.version, &self.description) }, Site::caller());
                Ok(())
            }
            ProviderRequest::Construct { token, .. } | ProviderRequest::Call { token, .. } => {
                Err(Error::new(format_args!(
                    "the provider `{}` has no `{token}`\nhelp: check the name, or make the program's SDK again with `pulumi install`",
                    self.name
                )))
            }
            ProviderRequest::Ended(result) => result,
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
    export_result(object! { "resource" => declaration.create()? }, site);
    Ok(())
}

fn read<T: Object>(inputs: &Data, noun: &str, token: &str, site: Site) -> Result<T> {
    T::read(Reader::new(inputs)).map_err(|error| Error::at(site, error.describe(noun, token)))
}

fn receiver(token: &str, inputs: &Data, site: Site) -> Result<Resource> {
    let marks = &mut Marks::default();
    match inputs.entry("__self__", marks).map(|data| data.unmarked(marks)) {
        Some(Data::Resource(component)) => Ok(component.clone()),
        _ => Err(Error::at(site, format_args!("the method `{token}` was called without its component"))),
    }
}
