//! What came of a test's run.

use std::fmt;

use super::Observed;
use crate::boundary::wit;

/// What a program that succeeded has declared and exported.
#[derive(Debug)]
pub struct Outcome {
    resources: Vec<Declared>,
    exports: Observed,
    warnings: Vec<String>,
}

/// A resource as the engine took it, after its transforms.
#[derive(Clone, Debug)]
pub struct Declared {
    name: String,
    type_token: String,
    inputs: Observed,
    outputs: Observed,
    /// What an output that is not listed counts as.
    others: Observed,
    options: Observed,
}

/// A run that failed. It is shown as its reports, also by `unwrap`.
pub struct Failure {
    codes: Vec<String>,
    text: String,
}

impl Outcome {
    /// Reads the host's last message, and prints the log where the test's own output goes.
    pub(super) fn new(ended: wit::Value) -> Result<Self, Failure> {
        let ended = Observed::new(ended, "the outcome".into());
        ended.at("log").read::<Vec<String>>().iter().for_each(|line| println!("{line}"));
        let (codes, text): (Vec<String>, String) = (ended.at("errors").read(), ended.at("text").read());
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

    /// Every resource, component and explicit provider, in the order of their names.
    pub fn resources(&self) -> &[Declared] {
        &self.resources
    }

    /// The resource of this name.
    ///
    /// # Panics
    ///
    /// If there is none, or more than one.
    #[track_caller]
    pub fn resource(&self, name: &str) -> &Declared {
        match self.resources.iter().filter(|resource| resource.name == name).collect::<Vec<_>>()[..] {
            [resource] => resource,
            [] => panic!(
                "no resource is named `{name}`; there are {:?}",
                Vec::from_iter(self.resources.iter().map(Declared::name))
            ),
            ref all => {
                let types = Vec::from_iter(all.iter().map(|resource| resource.type_token()));
                panic!("resources of the types {types:?} are all named `{name}`; choose one from `resources()`")
            }
        }
    }

    /// One of the stack's outputs.
    ///
    /// # Panics
    ///
    /// If the program did not export it.
    #[track_caller]
    pub fn export(&self, name: &str) -> Observed {
        listed(&self.exports, "export", name, format!("export `{name}`"))
    }

    /// The code of each report that warned, such as `partial-preview`.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

impl Declared {
    pub(super) fn new(resource: Observed) -> Self {
        let [inputs, outputs, others, options] = ["inputs", "outputs", "others", "options"].map(|key| resource.at(key));
        Self {
            name: resource.at("name").read(),
            type_token: resource.at("type").read(),
            inputs,
            outputs,
            others,
            options,
        }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its type, such as `aws:s3/bucket:Bucket`.
    pub fn type_token(&self) -> &str {
        &self.type_token
    }

    /// One of its inputs, by the provider's name for it. It is null if it was not set.
    pub fn input(&self, key: &str) -> Observed {
        self.inputs.part(key, format!("input `{key}` of resource `{}`", self.name))
    }

    /// One of its outputs, its `id` or its `urn`. In a mock, a resource that is read or imported has its `id` already.
    pub fn output(&self, key: &str) -> Observed {
        let is_listed = self.outputs.entries().iter().any(|(name, _)| name == key);
        if is_listed { &self.outputs } else { &self.others }
            .part(key, format!("output `{key}` of resource `{}`", self.name))
    }

    /// One of its options, with what it inherited. Other resources are given by their names, and lists are sorted.
    ///
    /// The keys are `parent`, `provider`, `dependsOn` (which has the sources of its inputs too), `protect`,
    /// `retainOnDelete`, `deletedWith`, `replaceWith`, `ignoreChanges`, `replaceOnChanges`, `additionalSecretOutputs`
    /// and `import`.
    ///
    /// # Panics
    ///
    /// For any other key.
    #[track_caller]
    pub fn option(&self, key: &str) -> Observed {
        listed(&self.options, "option", key, format!("option `{key}` of resource `{}`", self.name))
    }
}

#[track_caller]
fn listed(map: &Observed, noun: &str, key: &str, place: String) -> Observed {
    let keys: Vec<_> = map.entries().into_iter().map(|(key, _)| key).collect();
    assert!(keys.iter().any(|it| it == key), "no {noun} is named `{key}`; there are {keys:?}");
    map.part(key, place)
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
