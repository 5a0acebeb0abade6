//! Makes trees, and asks about them.

use super::{Capture, Code, Kind, Variable, literal};

impl Code {
    pub fn new(kind: Kind, parts: impl IntoIterator<Item = Code>) -> Self {
        Self { kind, parts: parts.into_iter().collect(), notes: Vec::new() }
    }

    pub fn atom(text: impl Into<String>) -> Self {
        Self::new(Kind::Atom(text.into()), [])
    }

    pub fn text(text: &str) -> Self {
        Self::atom(literal::text(text))
    }

    pub fn group(open: impl Into<String>, parts: impl IntoIterator<Item = Code>, close: &'static str) -> Self {
        Self::new(Kind::Group(open.into(), close), parts)
    }

    pub fn call(function: impl AsRef<str>, arguments: impl IntoIterator<Item = Code>) -> Self {
        Self::group(format!("{}(", function.as_ref()), arguments, ")")
    }

    pub fn tuple(parts: impl IntoIterator<Item = Code>) -> Self {
        Self::group("(", parts, ")")
    }

    pub fn structure<'a>(name: &str, fields: impl IntoIterator<Item = (&'a str, Code)>) -> Self {
        Self::group(
            format!("{name} {{"),
            fields.into_iter().map(|(name, value)| Self::atom(name).pair(":", value)),
            "}",
        )
    }

    pub fn block(parts: impl IntoIterator<Item = Code>) -> Self {
        Self::new(Kind::Block, parts)
    }

    /// A value after some statements, if there are any.
    pub fn after(self, mut statements: Vec<Code>) -> Self {
        if statements.is_empty() {
            return self;
        }
        statements.extend(self.into_block().parts);
        Self::block(statements)
    }

    pub fn into_block(self) -> Self {
        if self.kind == Kind::Block { self } else { Self::block([self]) }
    }

    pub fn closure(capture: Capture, pattern: Code, body: Code) -> Self {
        Self::new(Kind::Closure(capture), [pattern, body])
    }

    pub fn branch(condition: Code, then: Code, otherwise: Option<Code>) -> Self {
        Self::new(Kind::If, [condition, then.into_block()].into_iter().chain(otherwise.map(Self::into_block)))
    }

    /// Matches on an `Option`.
    pub fn some_or(self, some: &Variable, then: Code, otherwise: Code) -> Self {
        let arms = [(Self::call("Some", [some.bind()]), then), (Self::atom("None"), otherwise)];
        Self::new(Kind::Match, [self].into_iter().chain(arms.map(|(it, body)| Self::new(Kind::Arm, [it, body]))))
    }

    pub fn item(head: Code, tail: impl Into<String>, body: impl IntoIterator<Item = Code>) -> Self {
        Self::new(Kind::Item(tail.into()), [head, Self::block(body)])
    }

    pub fn gap() -> Self {
        Self::new(Kind::Gap, [])
    }

    pub fn statement(self) -> Self {
        Self::new(Kind::Statement, [self])
    }

    pub fn assigned(self, pattern: Code, annotation: Option<String>) -> Self {
        Self::new(Kind::Let(annotation), [pattern, self])
    }

    pub fn prefix(self, operator: &'static str) -> Self {
        Self::new(Kind::Prefix(operator), [self])
    }

    pub fn infix(self, operator: &'static str, right: Code) -> Self {
        Self::new(Kind::Infix(operator), [self, right])
    }

    /// A key and its value, whose comment goes above the key.
    pub fn pair(self, operator: &'static str, mut value: Code) -> Self {
        let notes = std::mem::take(&mut value.notes);
        Self { notes, ..self.infix(operator, value) }
    }

    pub fn cast(self, to: &str) -> Self {
        self.infix("as", Self::atom(to))
    }

    pub fn step(self, step: Code) -> Self {
        let mut chain = if self.kind == Kind::Chain { self } else { Self::new(Kind::Chain, [self]) };
        chain.parts.push(step);
        chain
    }

    pub fn method(self, name: impl Into<String>, arguments: impl IntoIterator<Item = Code>) -> Self {
        self.step(Self::new(Kind::Method(name.into()), arguments))
    }

    pub fn field(self, name: impl Into<String>) -> Self {
        self.step(Self::new(Kind::Field(name.into()), []))
    }

    pub fn tried(self) -> Self {
        self.step(Self::new(Kind::Try, []))
    }

    pub fn needed(self, message: &str) -> Self {
        self.step(Self::new(Kind::Need(literal::text(message)), []))
    }

    pub fn noted(mut self, notes: &[String]) -> Self {
        self.notes.splice(..0, notes.iter().flat_map(|note| literal::comment(note)));
        self
    }

    /// The receiver of its last step, and that step.
    pub fn split_step(&self) -> Option<(Code, &Code)> {
        let (step, rest) = self.parts.split_last().filter(|_| self.kind == Kind::Chain)?;
        Some((if let [only] = rest { only.clone() } else { Self::new(Kind::Chain, rest.to_vec()) }, step))
    }

    /// This as the `Result` of a closure.
    pub fn ok(mut self) -> Self {
        match self.split_step().map(|(receiver, step)| (receiver, &step.kind)) {
            Some((result, Kind::Try)) => result,
            Some((option, Kind::Need(message))) => option.method("context", [Self::atom(message)]),
            _ if self.kind == Kind::Block => {
                let tail = self.parts.pop().map(Self::ok);
                self.parts.extend(tail);
                self
            }
            _ => Self::call("Ok", [self]),
        }
    }

    /// Whether it may return an error from the function or the closure that it is in.
    pub fn is_fallible(&self) -> bool {
        match self.kind {
            Kind::Try | Kind::Need(_) => true,
            Kind::Closure(_) => false,
            _ => self.parts.iter().any(Self::is_fallible),
        }
    }

    pub fn visit(&self, visit: &mut impl FnMut(&Code)) {
        visit(self);
        self.parts.iter().for_each(|part| part.visit(visit));
    }

    pub fn visit_mut(&mut self, visit: &mut impl FnMut(&mut Code)) {
        visit(self);
        self.parts.iter_mut().for_each(|part| part.visit_mut(visit));
    }

    pub fn is_use_of(&self, variable: &Variable) -> bool {
        matches!(&self.kind, Kind::Use(used, _) if used == variable)
    }

    pub fn mentions(&self, variable: &Variable) -> bool {
        self.is_use_of(variable) || self.parts.iter().any(|part| part.mentions(variable))
    }

    /// The variables of a pattern.
    pub fn bound(&self) -> Vec<Variable> {
        let mut bound = Vec::new();
        self.visit(&mut |code| {
            if let Kind::Bind(variable) = &code.kind {
                bound.push(variable.clone());
            }
        });
        bound
    }
}
