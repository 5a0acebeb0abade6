//! A provider's schema, checked, with its references resolved. Names are still the schema's own.

mod bind;
mod header;
mod node;
mod replace;
mod types;

use std::collections::{BTreeSet, HashMap};

pub use node::SchemaError;
pub(crate) use node::read_json;
pub(crate) use replace::Replacements;

/// A parsed, checked schema.
#[derive(Debug, Clone)]
pub struct Package {
    pub(crate) header: Header,
    pub items: Vec<Item>,
    pub(crate) index: HashMap<(Section, String), ItemId>,
    pub(crate) references: BTreeSet<Reference>,
    /// The tokens of overlays: items that each language's SDK writes by hand, and that no provider serves.
    pub(crate) overlays: Vec<String>,
    /// The tokens of this package that the schema refers to but does not define.
    pub(crate) undefined: BTreeSet<String>,
}

/// Another package that a schema refers to.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reference {
    pub name: String,
    pub version: Option<String>,
}

impl Package {
    /// Parses a schema. An error says where in the JSON the problem is.
    pub fn parse(json: &str) -> Result<Package, SchemaError> {
        Self::of_json(&read_json(json)?)
    }

    pub fn of_json(json: &serde_json::Value) -> Result<Package, SchemaError> {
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

    /// Whether a token names an overlay, which no provider serves.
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

/// The plugin that the engine starts to serve the package, and the parameters that it gives the plugin.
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

/// A resource, a function, a type or the package's configuration. Each gets a file of its own.
#[derive(Debug, Clone)]
pub struct Item {
    pub token: String,
    /// Empty for the package's root.
    pub module: Vec<String>,
    pub name: String,
    pub docs: Docs,
    pub kind: ItemKind,
}

#[derive(Debug, Clone, Default)]
pub struct Docs {
    pub description: String,
    pub deprecation: Option<String>,
}

#[derive(Debug, Clone)]
pub enum ItemKind {
    Resource(Resource),
    Function(Function),
    Object(Vec<Property>),
    Enum(Enum),
    /// A schema writes unions inline. Each distinct union becomes an item.
    Union(Union),
    Config(Vec<Property>),
}

#[derive(Debug, Clone)]
pub struct Resource {
    pub is_component: bool,
    pub is_provider: bool,
    pub inputs: Vec<Property>,
    pub outputs: Vec<Property>,
    /// The inputs that help to find an existing resource. `None` for components and providers, which cannot be looked
    /// up.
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
    pub ty: Type,
    pub required: bool,
    pub plain: bool,
    pub secret: bool,
    pub replace_on_changes: bool,
    /// A value that is always sent, so the property has no setter.
    pub constant: Option<Scalar>,
    /// The only value that an object's field may have. It is sent only if a program sets the field.
    pub optional_constant: Option<Scalar>,
    pub default: Option<Scalar>,
    /// The environment variables that supply its default. They take precedence over `default`.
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
    /// The innermost type, inside any lists and maps.
    pub fn element(&self) -> &Type {
        match self {
            Type::List(inner) | Type::Map(inner) => inner.element(),
            other => other,
        }
    }

    /// The innermost type's ID, if that type is an item of this package.
    pub fn item(&self) -> Option<ItemId> {
        match self.element() {
            Type::Item(id) => Some(*id),
            _ => None,
        }
    }
}

impl Property {
    /// Whether a program has to set it.
    pub fn must_be_set(&self) -> bool {
        self.required && self.constant.is_none() && self.default.is_none() && self.environment.is_empty()
    }
}

impl Item {
    /// The types that a program gives to it.
    pub fn input_types(&self) -> impl Iterator<Item = &Type> {
        let lists: [&[Property]; 2] = match &self.kind {
            ItemKind::Resource(resource) => [&resource.inputs, resource.lookup.as_deref().unwrap_or_default()],
            ItemKind::Function(function) => [&function.inputs, &[]],
            _ => [&[], &[]],
        };
        lists.into_iter().flatten().map(|property| &property.ty)
    }

    /// The types that a program reads from it.
    pub fn output_types(&self) -> impl Iterator<Item = &Type> {
        let properties: &[Property] = match &self.kind {
            ItemKind::Resource(resource) => &resource.outputs,
            ItemKind::Function(Function { returns: Returns::Fields(fields), .. }) => fields,
            ItemKind::Object(fields) | ItemKind::Config(fields) => fields,
            _ => &[],
        };
        properties.iter().map(|property| &property.ty).chain(self.own_types())
    }

    /// The types that it cannot be defined without, as opposed to those of its properties.
    pub fn own_types(&self) -> &[Type] {
        match &self.kind {
            ItemKind::Function(Function { returns: Returns::Value(ty), .. }) => std::slice::from_ref(ty),
            ItemKind::Union(union) => &union.members,
            _ => &[],
        }
    }

    pub fn types(&self) -> impl Iterator<Item = &Type> {
        self.input_types().chain(self.output_types())
    }

    pub fn is_type(&self) -> bool {
        matches!(self.kind, ItemKind::Object(_) | ItemKind::Enum(_) | ItemKind::Union(_))
    }
}
