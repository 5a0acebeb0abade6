//! The result of a test's run.

use std::fmt;

use super::Observed;
use crate::boundary::wit;

/// The resources, exports and warnings of a run that succeeded.
#[derive(Debug)]
pub struct Outcome {
    resources: Vec<Declared>,
    exports: Observed,
    warnings: Vec<String>,
}

/// A resource as the engine received it, after any transforms.
#[derive(Clone, Debug)]
pub struct Declared {
    name: String,
    type_token: String,
    inputs: Observed,
    outputs: Observed,
    /// The value of any output that `outputs` does not list.
    others: Observed,
    options: Observed,
}

/// A run that failed. Both `Display` and `Debug` show the run's reports, so `unwrap` prints them.
pub struct Failure {
    codes: Vec<String>,
    text: String,
}

impl Outcome {
    /// Reads the host's last message, and prints the log where the test's own output goes.
    pub(super) fn new(ended: wit::Value) -> Result<Self, Failure> {
        let ended = Observed::new(ended, "the outcome".into());
        for line in ended.at("log").read::<Vec<String>>() {
            println!("{line}");
        }
        let codes: Vec<String> = ended.at("errors").read();
        let text: String = ended.at("text").read();
        if !codes.is_empty() {
            return Err(Failure { codes, text });
        }
        if !text.is_empty() {
            println!("{text}");
        }
        let resources = ended.at("resources").entries().into_iter().map(|(_, resource)| Declared::new(resource));
        let mut resources: Vec<_> = resources.collect();
        resources.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Self { resources, exports: ended.at("exports"), warnings: ended.at("warnings").read() })
    }

    /// Every resource, component and explicit provider, sorted by name.
    pub fn resources(&self) -> &[Declared] {
        &self.resources
    }

    /// Every resource of a type, sorted by name. A generated type has its token in `TYPE`.
    pub fn resources_of(&self, type_token: &str) -> Vec<&Declared> {
        self.resources.iter().filter(|resource| resource.type_token == type_token).collect()
    }

    /// The resource with this name.
    ///
    /// # Panics
    ///
    /// Panics if no resource has this name, or if more than one does.
    #[track_caller]
    pub fn resource(&self, name: &str) -> &Declared {
        only_named(self.resources.iter().collect(), name, "resource")
    }

    /// The resource with this type and this name, as in `resource_of(Bucket::TYPE, "logs")`.
    ///
    /// # Panics
    ///
    /// Panics if there is no such resource, or if there is more than one.
    #[track_caller]
    pub fn resource_of(&self, type_token: &str, name: &str) -> &Declared {
        only_named(self.resources_of(type_token), name, &format!("`{type_token}`"))
    }

    /// One of the stack's outputs.
    ///
    /// # Panics
    ///
    /// Panics if the program did not export an output with this name.
    #[track_caller]
    pub fn export(&self, name: &str) -> Observed {
        required_entry(&self.exports, "export", name, format!("export `{name}`"))
    }

    /// The code of each warning, such as `partial-preview`.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

impl Declared {
    pub(super) fn new(resource: Observed) -> Self {
        Self {
            name: resource.at("name").read(),
            type_token: resource.at("type").read(),
            inputs: resource.at("inputs"),
            outputs: resource.at("outputs"),
            others: resource.at("others"),
            options: resource.at("options"),
        }
    }

    /// The resource's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The resource's type, such as `aws:s3/bucket:Bucket`.
    pub fn type_token(&self) -> &str {
        &self.type_token
    }

    /// One of the resource's inputs, by the provider's name for it. The result is null if the input was not set.
    pub fn input(&self, key: &str) -> Observed {
        self.inputs.part(key, format!("input `{key}` of resource `{}`", self.name))
    }

    /// One of the resource's outputs, or its `id` or `urn`. Inside a mock, a resource that is read or imported already
    /// has its `id`.
    pub fn output(&self, key: &str) -> Observed {
        let is_listed = self.outputs.entries().iter().any(|(name, _)| name == key);
        let source = if is_listed { &self.outputs } else { &self.others };
        source.part(key, format!("output `{key}` of resource `{}`", self.name))
    }

    /// One of the resource's options, including any inherited value. Other resources appear as their names, and lists
    /// are sorted.
    ///
    /// The keys are `parent`, `provider`, `dependsOn` (which includes the resources that the inputs depend on),
    /// `protect`, `retainOnDelete`, `deletedWith`, `replaceWith`, `ignoreChanges`, `replaceOnChanges`,
    /// `additionalSecretOutputs` and `import`.
    ///
    /// # Panics
    ///
    /// Panics for any other key.
    #[track_caller]
    pub fn option(&self, key: &str) -> Observed {
        required_entry(&self.options, "option", key, format!("option `{key}` of resource `{}`", self.name))
    }
}

#[track_caller]
fn only_named<'a>(among: Vec<&'a Declared>, name: &str, noun: &str) -> &'a Declared {
    let matching = Vec::from_iter(among.iter().copied().filter(|resource| resource.name == name));
    match matching[..] {
        [resource] => resource,
        [] => {
            panic!("no {noun} is named `{name}`; there are {:?}", Vec::from_iter(among.into_iter().map(Declared::name)))
        }
        _ => {
            let types = Vec::from_iter(matching.into_iter().map(Declared::type_token));
            let help = "choose one with `resource_of(type, name)`, or from `resources_of(type)`";
            panic!("resources of the types {types:?} are all named `{name}`; {help}")
        }
    }
}

#[track_caller]
fn required_entry(map: &Observed, noun: &str, key: &str, description: String) -> Observed {
    let keys: Vec<_> = map.entries().into_iter().map(|(key, _)| key).collect();
    assert!(keys.iter().any(|candidate| candidate == key), "no {noun} is named `{key}`; there are {keys:?}");
    map.part(key, description)
}

impl Failure {
    /// The code of each error, such as `never-resolved`.
    pub fn codes(&self) -> &[String] {
        &self.codes
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the program failed\n\n{self}\n")
    }
}

impl std::error::Error for Failure {}
