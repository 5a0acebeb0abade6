//! What to do about a denial or an exceeded limit, as a value that is rendered for whoever reads it.

/// Where a run's grants and limits are set.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum OptionSource {
    /// The runtime options in `Pulumi.yaml`.
    #[default]
    Project,
    /// A tenant's settings in the service.
    Tenant,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Help {
    /// Advice that involves no option.
    Text(String),
    /// Advice that ends with the option `GROUP.KEY`, such as "use less, or raise".
    ChangeOption { advice: String, group: &'static str, key: &'static str },
}

impl Help {
    pub(crate) fn change(advice: impl Into<String>, group: &'static str, key: &'static str) -> Self {
        Help::ChangeOption { advice: advice.into(), group, key }
    }

    pub fn render(&self, source: OptionSource) -> String {
        match (self, source) {
            (Help::Text(text), _) => text.clone(),
            (Help::ChangeOption { advice, group, key }, OptionSource::Project) => {
                format!("{advice} the runtime option `{group}.{key}` in Pulumi.yaml")
            }
            (Help::ChangeOption { advice, group, key }, OptionSource::Tenant) => {
                format!("{advice} `{group}.{key}` in the tenant's settings, which the service's operator keeps")
            }
        }
    }
}
