//! Types a program, and builds its Rust. Each folder becomes one function, in a file of its own.

mod access;
mod builder;
mod builtins;
mod collection;
mod component;
mod conditional;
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
mod program;
mod range;
mod record;
mod resource;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

pub use program::{Purpose, convert};

use crate::diagnostic::{Files, Problem, Result};
use crate::packages::Packages;
use crate::rust::{Code, Variable};
use crate::syntax::Program;
use crate::typed::{ComponentInput, ComponentModule, Field, Record, Type, Typed};

/// What all the folders of one program share.
struct Conversion<'a> {
    purpose: Purpose,
    packages: Packages<'a>,
    files: Files,
    /// Each folder's parsed program, or the problems that kept it from being parsed.
    programs: HashMap<String, std::result::Result<Rc<Program>, Vec<Problem>>>,
    plan: InputPlan,
    pass: Pass,
}

/// What each component must know about the inputs that its users give it. A pass that adds to the plan is thrown away
/// and repeated.
#[derive(Default)]
struct InputPlan {
    /// The inputs that are given an output somewhere, each by its folder and its name.
    outputs: HashSet<(String, String)>,
    /// The output inputs that the component must not wait for, since they may come from its own children.
    deferred: HashSet<(String, String)>,
    /// Whether to give up on inference, and treat every input as an output.
    is_all_outputs: bool,
}

/// What one pass over the whole program has produced.
#[derive(Default)]
struct Pass {
    /// Each folder's module, or `None` if the folder has errors.
    modules: HashMap<String, Option<Rc<ComponentModule>>>,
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
    /// The folder's path, which is empty for the program itself.
    folder: String,
    /// The module's path, such as `crate::web`.
    module: String,
    stack: Variable,
    /// The variable for the stack's configuration, which is declared where it is first needed.
    config: Option<Variable>,
    component: Option<ComponentInterface>,
    /// What each name stands for, innermost last.
    names: HashMap<String, Vec<Symbol>>,
    statements: Vec<Code>,
    records: Vec<Rc<Record>>,
    /// The names that the module's types have.
    type_names: HashSet<String>,
    /// What to call the struct for an object.
    record_name_hint: String,
    /// Whether an item that is missing must be an error that `try` can catch.
    in_try: bool,
}

/// What a component's function has and a program's does not.
struct ComponentInterface {
    name: Variable,
    arguments: Variable,
    this: Variable,
    /// Each with its documentation.
    inputs: Vec<(ComponentInput, Vec<String>)>,
    outputs: Vec<(Field, Variable)>,
}

#[derive(Clone)]
enum Symbol {
    Value(Box<Typed>),
    /// The key and the value of a resource that is repeated.
    Range(Box<[Typed; 2]>),
    /// Its declaration has an error.
    Invalid,
}

/// What an expression is for, which decides how a literal is written.
#[derive(Clone)]
enum Expectation {
    /// A value for further computation, whose type can be written in Rust.
    Value,
    /// A value of this type.
    Exactly(Type),
    /// Anything that is `Serialize`.
    Any,
    /// An argument for a typed setter.
    Input(Type),
}

impl Body<'_, '_> {
    /// Runs `lower` with `name` bound to `symbol`.
    fn with_symbol<T>(&mut self, name: &str, symbol: Symbol, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.names.entry(name.into()).or_default().push(symbol);
        let result = lower(self);
        if let Some(symbols) = self.names.get_mut(name) {
            symbols.pop();
        }
        result
    }
}
