//! Types a program, and builds its Rust. Each folder becomes one function, in a file of its own.

mod access;
mod builder;
mod builtins;
mod choice;
mod collection;
mod component;
mod config;
mod declaration;
mod expression;
mod fallback;
mod functions;
mod hook;
mod input;
mod instance;
mod invoke;
mod literal;
mod operator;
mod options;
mod range;
mod record;
mod resource;
mod whole;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

pub use whole::{Purpose, convert};

use crate::diagnostic::{Files, Problem, Result};
use crate::packages::Packages;
use crate::rust::{Code, Variable};
use crate::syntax::Program;
use crate::typed::{Field, Input, Module, Record, Type, Typed};

/// What all the folders of one program share.
struct Conversion<'a> {
    purpose: Purpose,
    packages: Packages<'a>,
    files: Files,
    /// By folder. One that cannot be parsed has its problems instead.
    programs: HashMap<String, std::result::Result<Rc<Program>, Vec<Problem>>>,
    plan: Plan,
    pass: Pass,
}

/// What a component must know of those that use it. A pass that adds to this is thrown away, and made again.
#[derive(Default)]
struct Plan {
    /// The inputs that are given an output somewhere, each by its folder and its name.
    outputs: HashSet<(String, String)>,
    /// Those of them that the component must not wait for, since they may come from its own children.
    late: HashSet<(String, String)>,
    /// Whether to stop asking, and take every input for an output.
    is_all_outputs: bool,
}

#[derive(Default)]
struct Pass {
    /// By folder. There is none for a folder that has errors.
    modules: HashMap<String, Option<Rc<Module>>>,
    /// The folders that are being converted, outermost first.
    nesting: Vec<String>,
    /// The items of each module, by its name.
    items: BTreeMap<String, Vec<Code>>,
    commands: BTreeSet<String>,
    errors: Vec<Problem>,
    warnings: Vec<Problem>,
    /// How many fields of variables have been written out one by one.
    spread: usize,
}

/// The function that one folder becomes.
struct Body<'c, 'a> {
    conversion: &'c mut Conversion<'a>,
    /// It is empty for the program itself.
    folder: String,
    /// Such as `crate::web`.
    module: String,
    stack: Variable,
    /// It is declared where it is first needed.
    config: Option<Variable>,
    component: Option<Interface>,
    /// What each name stands for, innermost last.
    names: HashMap<String, Vec<Meaning>>,
    statements: Vec<Code>,
    records: Vec<Rc<Record>>,
    /// The names that the module's types have.
    type_names: HashSet<String>,
    /// What to call the struct for an object.
    subject: String,
    /// Whether an item that is missing must be an error that `try` can catch.
    is_tried: bool,
}

/// What a component's function has and a program's does not.
struct Interface {
    name: Variable,
    arguments: Variable,
    this: Variable,
    /// Each with its documentation.
    inputs: Vec<(Input, Vec<String>)>,
    outputs: Vec<(Field, Variable)>,
}

#[derive(Clone)]
enum Meaning {
    Value(Box<Typed>),
    /// The key and the value of a resource that is repeated.
    Range(Box<[Typed; 2]>),
    /// Its declaration has an error.
    Broken,
}

/// What an expression is for, which decides how a literal is written.
#[derive(Clone)]
enum Want {
    /// Further computation. Its type can be spelled.
    Value,
    /// A value of this type.
    Exactly(Type),
    /// Anything that is `Serialize`.
    Any,
    /// A typed setter.
    Input(Type),
}

impl Body<'_, '_> {
    /// Lowers something while a name has a meaning.
    fn naming<T>(&mut self, name: &str, meaning: Meaning, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.names.entry(name.into()).or_default().push(meaning);
        let result = lower(self);
        self.names.get_mut(name).map(Vec::pop);
        result
    }
}
