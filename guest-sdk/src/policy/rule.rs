//! One policy, as its author writes it.

use std::marker::PhantomData;
use std::pin::Pin;
use std::rc::Rc;

use super::check::Trail;
use super::settings::object_schema;
use super::{Check, Subject};
use crate::data::Data;
use crate::executor::Site;
use crate::provider::{Field, Object, Reader};
use crate::{Error, Properties, Result, object};

/// What a violation leads to. The pack's configuration can give a policy another level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Level {
    /// A warning.
    #[default]
    Advisory,
    /// The resource is not deployed, and the deployment fails.
    Mandatory,
    /// The policy's remediation runs first. A violation that is left is mandatory.
    Remediate,
    /// The policy does not run.
    Disabled,
}

/// How much a violation matters. It is only displayed.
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

/// A rule for resources or for the stack. An error or a panic in it fails the deployment, whatever its level.
#[must_use = "pass it to `Pack::policy`"]
pub struct Policy<Settings = ()> {
    pub(super) rule: Rule,
    settings: PhantomData<fn() -> Settings>,
}

/// A policy without the type of its settings.
pub(super) struct Rule {
    pub name: String,
    pub site: Site,
    pub validate: Option<Box<dyn Body<Subject>>>,
    pub remediate: Option<Box<dyn Body<Subject>>>,
    pub validate_stack: Option<Box<dyn Body<[Subject]>>>,
    description: String,
    level: Level,
    severity: Option<Severity>,
    settings: fn() -> Vec<Field>,
    constraints: Vec<(String, Properties)>,
}

impl Policy {
    /// An advisory policy without settings. Its description is shown with each violation.
    #[track_caller]
    pub fn new(name: impl Into<String>, description: impl Into<String>) -> Self {
        Self::configurable(name, description)
    }
}

impl<Settings: Object> Policy<Settings> {
    /// A policy whose settings are the fields of a struct.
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

    /// Sets the level that holds unless the pack's configuration gives another.
    pub fn level(mut self, level: Level) -> Self {
        self.rule.level = level;
        self
    }

    /// Says how much a violation matters.
    pub fn severity(mut self, severity: Severity) -> Self {
        self.rule.severity = Some(severity);
        self
    }

    /// Adds keywords of JSON Schema to a setting, as in `.constrain("regions", object! { "minItems" => 1 })`.
    pub fn constrain(mut self, setting: &str, keywords: Properties) -> Self {
        self.rule.constraints.push((setting.into(), keywords));
        self
    }

    /// Checks each resource's inputs, before anything is done to it.
    pub fn validate(mut self, body: impl AsyncFn(&Subject, &Check<Settings>) -> Result<()> + 'static) -> Self {
        self.rule.validate = boxed(async move |it: &mut Subject, check: &Check<Settings>| body(it, check).await);
        self
    }

    /// Changes each resource's inputs before they are validated. This runs only at [`Level::Remediate`].
    pub fn remediate(mut self, body: impl AsyncFn(&mut Subject, &Check<Settings>) -> Result<()> + 'static) -> Self {
        self.rule.remediate = boxed(body);
        self
    }

    /// Checks all resources' outputs together. In an update, that is after they are deployed.
    pub fn validate_stack(mut self, body: impl AsyncFn(&[Subject], &Check<Settings>) -> Result<()> + 'static) -> Self {
        self.rule.validate_stack =
            boxed(async move |all: &mut [Subject], check: &Check<Settings>| body(all, check).await);
        self
    }
}

impl Rule {
    /// What the host needs to know of it.
    pub fn describe(&self) -> Result<Properties> {
        let mistake = |problem: &str| Error::at(self.site, format_args!("the policy `{}` {problem}", self.name));
        match (self.validate.is_some() || self.remediate.is_some(), self.validate_stack.is_some()) {
            (false, false) => {
                return Err(mistake("does nothing\nhelp: give it `validate`, `remediate` or `validate_stack`"));
            }
            (true, true) => return Err(mistake("is for resources and for the stack\nhelp: make it two policies")),
            _ => {}
        }
        let mut settings = object_schema((self.settings)(), &mut Vec::new());
        for (key, keywords) in &self.constraints {
            let setting =
                settings.map_mut("properties").filter(|all| all.contains(key)).and_then(|all| all.map_mut(key));
            setting.ok_or_else(|| mistake(&format!("has no setting `{key}` to constrain")))?.extend(keywords);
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

/// All that goes into a [`Check`].
pub(super) struct Circumstances<'a> {
    pub rule: &'a Rule,
    pub settings: &'a Data,
    pub tags: &'a Rc<Properties>,
    pub trail: &'a Rc<Trail>,
}

type Checking<'a> = Pin<Box<dyn Future<Output = Result<()>> + 'a>>;

/// The author's closure, over one resource or over all.
pub(super) trait Body<Over: ?Sized> {
    fn run<'a>(&'a self, over: &'a mut Over, circumstances: Circumstances<'a>) -> Checking<'a>;
}

struct Typed<F, Settings>(F, PhantomData<fn() -> Settings>);

fn boxed<Over: ?Sized, Settings: Object>(
    body: impl AsyncFn(&mut Over, &Check<Settings>) -> Result<()> + 'static,
) -> Option<Box<dyn Body<Over>>> {
    Some(Box::new(Typed(body, PhantomData)))
}

impl<Over: ?Sized, Settings: Object, F: AsyncFn(&mut Over, &Check<Settings>) -> Result<()>> Body<Over>
    for Typed<F, Settings>
{
    fn run<'a>(&'a self, over: &'a mut Over, circumstances: Circumstances<'a>) -> Checking<'a> {
        let Circumstances { rule, settings, tags, trail } = circumstances;
        Box::pin(async move {
            let settings = Settings::read(Reader::new(settings));
            let settings = settings.map_err(|misfit| Error::at(rule.site, misfit.about("setting", &rule.name)))?;
            (self.0)(over, &Check { settings, tags: tags.clone(), trail: trail.clone() }).await
        })
    }
}
