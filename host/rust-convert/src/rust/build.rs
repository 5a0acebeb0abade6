//! Constructors and queries for `Code`.

use super::{Capture, Code, CodeKind, Variable, literal};

impl Code {
    pub fn new(kind: CodeKind, parts: impl IntoIterator<Item = Code>) -> Self {
        Self { kind, parts: parts.into_iter().collect(), comments: Vec::new() }
    }

    pub fn atom(text: impl Into<String>) -> Self {
        Self::new(CodeKind::Atom(text.into()), [])
    }

    pub fn text(text: &str) -> Self {
        Self::atom(literal::text(text))
    }

    pub fn group(open: impl Into<String>, parts: impl IntoIterator<Item = Code>, close: &'static str) -> Self {
        Self::new(CodeKind::Group(open.into(), close), parts)
    }

    pub fn call(function: impl AsRef<str>, arguments: impl IntoIterator<Item = Code>) -> Self {
        Self::group(format!("{}(", function.as_ref()), arguments, ")")
    }

    pub fn tuple(parts: impl IntoIterator<Item = Code>) -> Self {
        Self::group("(", parts, ")")
    }

    pub fn structure<'a>(name: &str, fields: impl IntoIterator<Item = (&'a str, Code)>) -> Self {
        let fields = fields.into_iter().map(|(name, value)| Self::atom(name).pair(":", value));
        Self::group(format!("{name} {{"), fields, "}")
    }

    pub fn block(parts: impl IntoIterator<Item = Code>) -> Self {
        Self::new(CodeKind::Block, parts)
    }

    /// A value after some statements, if there are any.
    pub fn preceded_by(self, mut statements: Vec<Code>) -> Self {
        if statements.is_empty() {
            return self;
        }
        statements.extend(self.into_block().parts);
        Self::block(statements)
    }

    pub fn into_block(self) -> Self {
        if self.kind == CodeKind::Block { self } else { Self::block([self]) }
    }

    pub fn closure(capture: Capture, pattern: Code, body: Code) -> Self {
        Self::new(CodeKind::Closure(capture), [pattern, body])
    }

    pub fn branch(condition: Code, then: Code, otherwise: Option<Code>) -> Self {
        Self::new(CodeKind::If, [condition, then.into_block()].into_iter().chain(otherwise.map(Self::into_block)))
    }

    /// Matches on an `Option`.
    pub fn match_option(self, some: &Variable, then: Code, otherwise: Code) -> Self {
        let arms = [(Self::call("Some", [some.bind()]), then), (Self::atom("None"), otherwise)];
        let arms = arms.map(|(pattern, body)| Self::new(CodeKind::Arm, [pattern, body]));
        Self::new(CodeKind::Match, [self].into_iter().chain(arms))
    }

    pub fn item(head: Code, tail: impl Into<String>, body: impl IntoIterator<Item = Code>) -> Self {
        Self::new(CodeKind::Item(tail.into()), [head, Self::block(body)])
    }

    pub fn blank_line() -> Self {
        Self::new(CodeKind::BlankLine, [])
    }

    pub fn statement(self) -> Self {
        Self::new(CodeKind::Statement, [self])
    }

    pub fn into_let(self, pattern: Code, annotation: Option<String>) -> Self {
        Self::new(CodeKind::Let(annotation), [pattern, self])
    }

    pub fn prefix(self, operator: &'static str) -> Self {
        Self::new(CodeKind::Prefix(operator), [self])
    }

    pub fn infix(self, operator: &'static str, right: Code) -> Self {
        Self::new(CodeKind::Infix(operator), [self, right])
    }

    /// A key and its value, whose comment goes above the key.
    pub fn pair(self, operator: &'static str, mut value: Code) -> Self {
        let comments = std::mem::take(&mut value.comments);
        Self { comments, ..self.infix(operator, value) }
    }

    pub fn cast(self, to: &str) -> Self {
        self.infix("as", Self::atom(to))
    }

    pub fn step(self, step: Code) -> Self {
        let mut chain = if self.kind == CodeKind::Chain { self } else { Self::new(CodeKind::Chain, [self]) };
        chain.parts.push(step);
        chain
    }

    pub fn method(self, name: impl Into<String>, arguments: impl IntoIterator<Item = Code>) -> Self {
        self.step(Self::new(CodeKind::Method(name.into()), arguments))
    }

    pub fn field(self, name: impl Into<String>) -> Self {
        self.step(Self::new(CodeKind::Field(name.into()), []))
    }

    pub fn with_try(self) -> Self {
        self.step(Self::new(CodeKind::Try, []))
    }

    pub fn with_context(self, message: &str) -> Self {
        self.step(Self::new(CodeKind::Context(literal::text(message)), []))
    }

    pub fn with_comments(mut self, comments: &[String]) -> Self {
        self.comments.splice(..0, comments.iter().flat_map(|note| literal::comment(note)));
        self
    }

    /// The receiver of its last step, and that step.
    pub fn split_step(&self) -> Option<(Code, &Code)> {
        if self.kind != CodeKind::Chain {
            return None;
        }
        let (step, rest) = self.parts.split_last()?;
        let receiver = if let [only] = rest { only.clone() } else { Self::new(CodeKind::Chain, rest.to_vec()) };
        Some((receiver, step))
    }

    /// This value as the `Result` that a closure returns. A final `?` is removed, and needs no `Ok`.
    pub fn ok(mut self) -> Self {
        match self.split_step().map(|(receiver, step)| (receiver, &step.kind)) {
            Some((result, CodeKind::Try)) => result,
            Some((option, CodeKind::Context(message))) => option.method("context", [Self::atom(message)]),
            _ if self.kind == CodeKind::Block => {
                if let Some(tail) = self.parts.pop() {
                    self.parts.push(tail.ok());
                }
                self
            }
            _ => Self::call("Ok", [self]),
        }
    }

    /// Whether it may return an error from the function or the closure that it is in.
    pub fn is_fallible(&self) -> bool {
        match self.kind {
            CodeKind::Try | CodeKind::Context(_) => true,
            CodeKind::Closure(_) => false,
            _ => self.parts.iter().any(Self::is_fallible),
        }
    }

    pub fn visit(&self, visit: &mut impl FnMut(&Code)) {
        visit(self);
        for part in &self.parts {
            part.visit(visit);
        }
    }

    pub fn visit_mut(&mut self, visit: &mut impl FnMut(&mut Code)) {
        visit(self);
        for part in &mut self.parts {
            part.visit_mut(visit);
        }
    }

    pub fn is_use_of(&self, variable: &Variable) -> bool {
        matches!(&self.kind, CodeKind::Use(used, _) if used == variable)
    }

    pub fn mentions(&self, variable: &Variable) -> bool {
        self.is_use_of(variable) || self.parts.iter().any(|part| part.mentions(variable))
    }

    /// The variables of a pattern.
    pub fn bound(&self) -> Vec<Variable> {
        let mut bound = Vec::new();
        self.visit(&mut |code| {
            if let CodeKind::Bind(variable) = &code.kind {
                bound.push(variable.clone());
            }
        });
        bound
    }
}
