//! One policy, as its author writes it.

use std::marker::PhantomData;
use std::pin::Pin;
use std::rc::Rc;

use super::check::Findings;
use super::settings::object_schema;
use super::{Check, Subject};
use crate::data::Data;
use crate::executor::Site;
use crate::provider::{Field, Object, Reader};
use crate::{Error, Properties, Result, object};

/// A policy's enforcement level, which decides the effect of a violation. The pack's configuration can override it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Level {
    /// A violation is shown as a warning.
    #[default]
    Advisory,
    /// The resource is not deployed, and the deployment fails.
    Mandatory,
    /// The policy's remediation runs first. Any violation that remains is treated as mandatory.
    Remediate,
    /// The policy does not run.
    Disabled,
}

/// How much a violation matters. The severity is displayed, and has no other effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// Shown as `low`.
    Low,
    /// Shown as `medium`.
    Medium,
    /// Shown as `high`.
    High,
    /// Shown as `critical`.
    Critical,
}

/// A rule for resources or for the stack. An error or a panic in a policy fails the deployment, whatever the policy's
/// level.
#[must_use = "pass it to `Pack::policy`"]
pub struct Policy<Settings = ()> {
    pub(super) rule: Rule,
    settings: PhantomData<fn() -> Settings>,
}

/// A policy without the type of its settings.
pub(super) struct Rule {
    pub name: String,
    pub site: Site,
    pub validate: Option<Box<dyn PolicyBody<Subject>>>,
    pub remediate: Option<Box<dyn PolicyBody<Subject>>>,
    pub validate_stack: Option<Box<dyn PolicyBody<[Subject]>>>,
    description: String,
    level: Level,
    severity: Option<Severity>,
    settings: fn() -> Vec<Field>,
    constraints: Vec<(String, Properties)>,
}

impl Policy {
    /// Creates an advisory policy without settings. The description is shown with each violation.
    #[track_caller]
    pub fn new(name: impl Into<String>, description: impl Into<String>) -> Self {
        Self::configurable(name, description)
    }
}

impl<Settings: Object> Policy<Settings> {
    /// Creates an advisory policy whose settings are the fields of a struct.
    ///
    /// ```no_run
    /// use wardian::policy::{Policy, Schema};
    ///
    /// #[derive(Schema)]
    /// struct Limits {
    ///     #[schema(default = 500)]
    ///     max_resources: usize,
    /// }
    ///
    /// let size = Policy::<Limits>::configurable("stack-size", "A stack stays small.");
    /// let size = size.validate_stack(async |resources, check| {
    ///     if resources.len() > check.settings.max_resources {
    ///         check.violation("split the stack");
    ///     }
    ///     Ok(())
    /// });
    /// ```
    #[track_caller]
    pub fn configurable(name: impl Into<String>, description: impl Into<String>) -> Self {
        let rule = Rule {
            name: name.into(),
            site: Site::caller(),
            validate: None,
            remediate: None,
            validate_stack: None,
            description: description.into(),
            level: Level::default(),
            severity: None,
            settings: Settings::fields,
            constraints: Vec::new(),
        };
        Self { rule, settings: PhantomData }
    }

    /// Sets the policy's level, which applies unless the pack's configuration overrides it.
    pub fn level(mut self, level: Level) -> Self {
        self.rule.level = level;
        self
    }

    /// Sets the severity that is shown with the policy's violations.
    pub fn severity(mut self, severity: Severity) -> Self {
        self.rule.severity = Some(severity);
        self
    }

    /// Adds JSON Schema keywords to a setting, as in `.constrain("regions", object! { "minItems" => 1 })`.
    pub fn constrain(mut self, setting: &str, keywords: Properties) -> Self {
        self.rule.constraints.push((setting.into(), keywords));
        self
    }

    /// Checks each resource's inputs, before the engine acts on the resource.
    pub fn validate(mut self, body: impl AsyncFn(&Subject, &Check<Settings>) -> Result<()> + 'static) -> Self {
        self.rule.validate =
            boxed(async move |subject: &mut Subject, check: &Check<Settings>| body(subject, check).await);
        self
    }

    /// Changes each resource's inputs before they are validated. This runs only at [`Level::Remediate`].
    pub fn remediate(mut self, body: impl AsyncFn(&mut Subject, &Check<Settings>) -> Result<()> + 'static) -> Self {
        self.rule.remediate = boxed(body);
        self
    }

    /// Checks the outputs of all the stack's resources together. In an update, this runs after the resources are
    /// deployed.
    pub fn validate_stack(mut self, body: impl AsyncFn(&[Subject], &Check<Settings>) -> Result<()> + 'static) -> Self {
        self.rule.validate_stack =
            boxed(async move |all: &mut [Subject], check: &Check<Settings>| body(all, check).await);
        self
    }
}

impl Rule {
    /// The description of the policy that is sent to the host. Fails if the policy is not well formed.
    pub fn describe(&self) -> Result<Properties> {
        let mistake = |problem: &str| Error::at(self.site, format_args!("the policy `{}` {problem}", self.name));
        let is_for_resources = self.validate.is_some() || self.remediate.is_some();
        let is_for_stack = self.validate_stack.is_some();
        if !is_for_resources && !is_for_stack {
            return Err(mistake("does nothing\nhelp: give it `validate`, `remediate` or `validate_stack`"));
        }
        if is_for_resources && is_for_stack {
            return Err(mistake("is for resources and for the stack\nhelp: make it two policies"));
        }
        let mut settings = object_schema((self.settings)(), &mut Vec::new());
        for (key, keywords) in &self.constraints {
            let setting = match settings.map_mut("properties") {
                Some(properties) if properties.contains(key) => properties.map_mut(key),
                _ => None,
            };
            let Some(setting) = setting else {
                return Err(mistake(&format!("has no setting `{key}` to constrain")));
            };
            setting.extend(keywords);
        }
        Ok(object! {
            "name" => self.name,
            "description" => self.description,
            "level" => format!("{:?}", self.level).to_lowercase(),
            "severity" => self.severity.map(|severity| format!("{severity:?}").to_lowercase()),
            "settings" => settings,
            "validate" => self.validate.is_some(),
            "remediate" => self.remediate.is_some(),
            "validateStack" => self.validate_stack.is_some(),
        })
    }
}

/// Everything that is needed to build a [`Check`].
pub(super) struct CheckContext<'a> {
    pub rule: &'a Rule,
    pub settings: &'a Data,
    pub tags: &'a Rc<Properties>,
    pub findings: &'a Rc<Findings>,
}

type CheckFuture<'a> = Pin<Box<dyn Future<Output = Result<()>> + 'a>>;

/// The policy author's closure. `Target` is one resource, or all of the stack's resources.
pub(super) trait PolicyBody<Target: ?Sized> {
    fn run<'a>(&'a self, target: &'a mut Target, context: CheckContext<'a>) -> CheckFuture<'a>;
}

struct TypedBody<F, Settings>(F, PhantomData<fn() -> Settings>);

fn boxed<Target: ?Sized, Settings: Object>(
    body: impl AsyncFn(&mut Target, &Check<Settings>) -> Result<()> + 'static,
) -> Option<Box<dyn PolicyBody<Target>>> {
    Some(Box::new(TypedBody(body, PhantomData)))
}

impl<Target: ?Sized, Settings: Object, F: AsyncFn(&mut Target, &Check<Settings>) -> Result<()>> PolicyBody<Target>
    for TypedBody<F, Settings>
{
    fn run<'a>(&'a self, target: &'a mut Target, context: CheckContext<'a>) -> CheckFuture<'a> {
        let CheckContext { rule, settings, tags, findings } = context;
        Box::pin(async move {
            let settings = Settings::read(Reader::new(settings));
            let settings = settings.map_err(|error| Error::at(rule.site, error.describe("setting", &rule.name)))?;
            (self.0)(target, &Check { settings, tags: tags.clone(), findings: findings.clone() }).await
        })
    }
}
