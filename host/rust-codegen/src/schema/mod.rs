//! A provider's schema, checked, with its references resolved. Names are still the schema's own.

mod bind;
mod header;
mod node;
mod replace;
mod types;

use std::collections::{BTreeSet, HashMap};

pub use node::SchemaError;
pub(crate) use replace::Replacements;

/// A parsed, checked schema.
#[derive(Debug, Clone)]
pub struct Package {
    pub(crate) header: Header,
    pub items: Vec<Item>,
    pub(crate) index: HashMap<(Section, String), ItemId>,
    pub(crate) references: BTreeSet<Reference>,
    /// The tokens of what each language's SDK writes by hand, and no provider serves.
    pub(crate) overlays: Vec<String>,
    /// The tokens that it refers to as its own, and does not define.
    pub(crate) undefined: BTreeSet<String>,
}

/// Another package that a schema refers to.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reference {
    pub name: String,
    pub version: Option<String>,
}

impl Package {
    /// Reads a schema. The error points into it.
    pub fn parse(json: &str) -> Result<Package, SchemaError> {
        bind::package(json)
    }

    pub fn name(&self) -> &str {
        &self.header.name
    }

    pub fn version(&self) -> Option<&str> {
        self.header.version.as_deref()
    }

    /// The other packages whose types and resources it uses.
    pub fn references(&self) -> Vec<Reference> {
        self.references.iter().cloned().collect()
    }

    /// Where its plugin is downloaded from.
    pub fn server(&self) -> Option<&str> {
        self.header.plugin.server.as_deref()
    }

    /// Whether a plugin of another name serves it.
    pub fn is_parameterized(&self) -> bool {
        self.header.plugin.parameterization.is_some() || self.header.plugin.extension.is_some()
    }

    /// The item with exactly this token.
    pub fn find(&self, section: Section, token: &str) -> Option<ItemId> {
        self.index.get(&(section, token.into())).copied()
    }

    /// Whether a token is that of something which no provider serves.
    pub fn is_overlay(&self, token: &str) -> bool {
        self.overlays.iter().any(|overlay| overlay == token)
    }

    /// The name of its generated crate, such as `pulumi-random`.
    pub fn crate_name(&self) -> String {
        let name = format!("{}-{}", self.header.namespace.as_deref().unwrap_or("pulumi"), self.name());
        name.to_ascii_lowercase().replace(['.', '_'], "-")
    }

    /// The folder in a project's `sdks` that the CLI gives its crate.
    pub fn folder(&self) -> String {
        match &self.header.namespace {
            Some(namespace) => format!("{namespace}-{}", self.name()),
            None => self.name().into(),
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Header {
    pub name: String,
    pub version: Option<String>,
    pub namespace: Option<String>,
    pub description: String,
    pub plugin: Plugin,
}

/// What the engine must start, and tell, to have the package served.
#[derive(Debug, Clone)]
pub(crate) struct Plugin {
    pub name: String,
    pub version: Option<String>,
    pub server: Option<String>,
    pub parameterization: Option<Parameters>,
    pub extension: Option<Parameters>,
}

#[derive(Debug, Clone)]
pub(crate) struct Parameters {
    pub name: String,
    pub version: String,
    pub value: Vec<u8>,
}

/// An index into `Package::items`.
pub type ItemId = usize;

/// A token is unique only in its part of the schema.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Section {
    Resources,
    Functions,
    Types,
}

/// What gets a file of its own.
#[derive(Debug, Clone)]
pub struct Item {
    pub token: String,
    /// Empty for the package's root.
    pub module: Vec<String>,
    pub name: String,
    pub docs: Docs,
    pub kind: Kind,
}

#[derive(Debug, Clone, Default)]
pub struct Docs {
    pub description: String,
    pub deprecation: Option<String>,
}

#[derive(Debug, Clone)]
pub enum Kind {
    Resource(Resource),
    Function(Function),
    Object(Vec<Property>),
    Enum(Enum),
    /// A schema writes these in place. Each distinct one becomes an item.
    Union(Union),
    Config(Vec<Property>),
}

#[derive(Debug, Clone)]
pub struct Resource {
    pub is_component: bool,
    pub is_provider: bool,
    pub inputs: Vec<Property>,
    pub outputs: Vec<Property>,
    /// What helps to find an existing one. Components and providers cannot be looked up.
    pub lookup: Option<Vec<Property>>,
    pub aliases: Vec<String>,
    pub methods: Vec<(String, ItemId)>,
}

#[derive(Debug, Clone)]
pub struct Function {
    /// The resource whose method it is.
    pub receiver: Option<ItemId>,
    pub inputs: Vec<Property>,
    /// The order of its inputs, if other languages pass them one by one.
    pub positional: Vec<String>,
    pub returns: Returns,
}

#[derive(Debug, Clone)]
pub enum Returns {
    Nothing,
    Fields(Vec<Property>),
    Value(Type),
}

#[derive(Debug, Clone)]
pub struct Enum {
    pub base: Type,
    pub cases: Vec<Case>,
}

#[derive(Debug, Clone)]
pub struct Case {
    pub name: Option<String>,
    pub value: Scalar,
    pub docs: Docs,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Union {
    pub members: Vec<Type>,
    pub discriminator: Option<String>,
    /// Each value of the discriminator, with the token or the name of its type.
    pub mapping: Vec<(String, String)>,
}

#[derive(Debug, Clone)]
pub struct Property {
    pub name: String,
    pub docs: Docs,
    pub of: Type,
    pub required: bool,
    pub plain: bool,
    pub secret: bool,
    pub replaces: bool,
    /// It is always sent, so it has no setter.
    pub constant: Option<Scalar>,
    /// The one value of an object's field that is sent only if a program sets it.
    pub optional_constant: Option<Scalar>,
    pub default: Option<Scalar>,
    /// The variables that stand in for it, in place of `default`.
    pub environment: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Scalar {
    Bool(bool),
    Number(f64),
    Text(String),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    Integer,
    Number,
    String,
    Any,
    /// An asset or an archive.
    Asset,
    Archive,
    AnyResource,
    List(Box<Type>),
    Map(Box<Type>),
    Item(ItemId),
    Foreign {
        package: String,
        section: Section,
        token: String,
    },
}

impl Type {
    /// What is left below its lists and maps.
    pub fn element(&self) -> &Type {
        match self {
            Type::List(inner) | Type::Map(inner) => inner.element(),
            other => other,
        }
    }

    /// The item of this package that it is, or holds.
    pub fn item(&self) -> Option<ItemId> {
        match self.element() {
            Type::Item(id) => Some(*id),
            _ => None,
        }
    }
}

impl Property {
    /// Whether a program has to set it.
    pub fn is_needed(&self) -> bool {
        self.required && self.constant.is_none() && self.default.is_none() && self.environment.is_empty()
    }
}

impl Item {
    /// The types that a program gives to it.
    pub fn input_types(&self) -> impl Iterator<Item = &Type> {
        let lists: [&[Property]; 2] = match &self.kind {
            Kind::Resource(resource) => [&resource.inputs, resource.lookup.as_deref().unwrap_or_default()],
            Kind::Function(function) => [&function.inputs, &[]],
            _ => [&[], &[]],
        };
        lists.into_iter().flatten().map(|property| &property.of)
    }

    /// The types that a program reads from it.
    pub fn output_types(&self) -> impl Iterator<Item = &Type> {
        let properties: &[Property] = match &self.kind {
            Kind::Resource(resource) => &resource.outputs,
            Kind::Function(Function { returns: Returns::Fields(fields), .. }) => fields,
            Kind::Object(fields) | Kind::Config(fields) => fields,
            _ => &[],
        };
        properties.iter().map(|property| &property.of).chain(self.own_types())
    }

    /// The types that it cannot be defined without, as opposed to those of its properties.
    pub fn own_types(&self) -> &[Type] {
        match &self.kind {
            Kind::Function(Function { returns: Returns::Value(of), .. }) => std::slice::from_ref(of),
            Kind::Union(union) => &union.members,
            _ => &[],
        }
    }

    pub fn types(&self) -> impl Iterator<Item = &Type> {
        self.input_types().chain(self.output_types())
    }

    pub fn is_type(&self) -> bool {
        matches!(self.kind, Kind::Object(_) | Kind::Enum(_) | Kind::Union(_))
    }
}
