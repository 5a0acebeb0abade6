//! Names each variable, and makes each use of it a borrow, a move or a clone.
//!
//! Uses are numbered in the order in which they are written. A use moves its variable if it is the last, runs only
//! once, and is in another statement than the use before it, whose borrow has therefore ended.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::{Access, Capture, Code, CodeKind, Variable};

#[derive(Default)]
struct Resolver {
    uses: HashMap<Variable, Vec<usize>>,
    /// The number of the next use.
    next: usize,
    /// The nodes around the current one, outermost first, each with the number of its first use.
    ancestors: Vec<(usize, AncestorKind)>,
    /// Each variable's bindings, innermost last. A closure that owns a variable binds it again.
    bindings: HashMap<Variable, Vec<Binding>>,
    visible: HashMap<String, Vec<Variable>>,
    /// For each name, the last number that had to be added to it by a `let`.
    numbers: HashMap<String, usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum AncestorKind {
    Block,
    Expression,
    Repetition,
}

#[derive(Clone)]
struct Binding {
    name: String,
    is_reference: bool,
    scope: Range<usize>,
    depth: usize,
}

/// Replaces every variable in the tree with its final code, and returns the names that the variables got.
pub(super) fn resolve(code: &mut Code) -> HashSet<String> {
    let mut resolver = Resolver::default();
    for (number, variable) in used_in(code).into_iter().enumerate() {
        resolver.uses.entry(variable).or_default().push(number);
    }
    resolver.node(code);
    resolver.visible.into_keys().collect()
}

fn used_in(code: &Code) -> Vec<Variable> {
    let mut used = Vec::new();
    code.visit(&mut |code| {
        if let CodeKind::Use(variable, _) = &code.kind {
            used.push(variable.clone());
        }
    });
    used
}

impl Resolver {
    fn node(&mut self, code: &mut Code) {
        if let CodeKind::Use(variable, access) = code.kind.clone() {
            *code = Code { comments: std::mem::take(&mut code.comments), ..self.access(&variable, access) };
            self.next += 1;
            return;
        }
        let kind = if code.kind == CodeKind::Block { AncestorKind::Block } else { AncestorKind::Expression };
        self.ancestors.push((self.next, kind));
        match (&code.kind, &mut code.parts[..]) {
            (CodeKind::Block, _) => self.block(code),
            (CodeKind::Closure(Capture::Moved | Capture::Callback), _) => self.move_closure(code),
            (CodeKind::Closure(Capture::Repeated), [pattern, body]) => self.repeated(pattern, body),
            (CodeKind::Closure(_) | CodeKind::Arm | CodeKind::Item(_), [pattern, body]) => self.scoped(pattern, body),
            (CodeKind::For, [pattern, source, body]) => {
                self.node(source);
                self.repeated(pattern, body);
            }
            (_, parts) => {
                for part in parts {
                    self.node(part);
                }
            }
        }
        self.ancestors.pop();
    }

    fn block(&mut self, block: &mut Code) {
        let end = self.next + used_in(block).len();
        let mut bound = Vec::new();
        for statement in &mut block.parts {
            if let (CodeKind::Let(_), [pattern, value]) = (&statement.kind, &mut statement.parts[..]) {
                self.node(value);
                bound.extend(self.bind(pattern, self.next..end, true));
            } else {
                self.node(statement);
            }
        }
        self.unbind(&bound);
    }

    fn scoped(&mut self, pattern: &mut Code, body: &mut Code) {
        let is_signature = matches!(&pattern.kind, CodeKind::Group(open, _) if open.contains("fn "));
        let bound = self.bind(pattern, self.next..self.next + used_in(body).len(), is_signature);
        self.node(body);
        self.unbind(&bound);
    }

    fn repeated(&mut self, pattern: &mut Code, body: &mut Code) {
        self.ancestors.push((self.next, AncestorKind::Repetition));
        self.scoped(pattern, body);
        self.ancestors.pop();
    }

    /// A closure that outlives its statement gets a clone of each variable that cannot be moved into it.
    fn move_closure(&mut self, closure: &mut Code) {
        let mut captured = used_in(closure);
        let scope = self.next..self.next + captured.len();
        let mut seen = HashSet::new();
        let mut copies = Vec::new();
        captured.retain(|variable| self.binding(variable).is_some() && seen.insert(variable.clone()));
        for variable in &captured {
            let Some(outer) = self.binding(variable).cloned() else { continue };
            let name = Code::atom(&outer.name);
            let copy = match (variable.is_copy, outer.is_reference) {
                (true, true) => Some(name.clone().prefix("*")),
                (false, true) => Some(name.clone().method("to_owned", [])),
                (false, false) if !self.is_movable(variable, &scope) => Some(name.clone().method("clone", [])),
                _ => None,
            };
            if let Some(copy) = copy {
                copies.push(copy.into_let(name, None));
            }
            let inner = Binding { is_reference: false, scope: scope.clone(), depth: self.ancestors.len(), ..outer };
            self.bindings.entry(variable.clone()).or_default().push(inner);
        }
        match (&closure.kind, &mut closure.parts[..]) {
            (CodeKind::Closure(Capture::Callback), [pattern, body]) => self.repeated(pattern, body),
            (_, [pattern, body]) => self.scoped(pattern, body),
            _ => {}
        }
        for variable in &captured {
            if let Some(bindings) = self.bindings.get_mut(variable) {
                bindings.pop();
            }
        }
        if captured.is_empty() && closure.kind == CodeKind::Closure(Capture::Moved) {
            closure.kind = CodeKind::Closure(Capture::Once);
        }
        *closure = std::mem::replace(closure, Code::blank_line()).preceded_by(copies);
    }

    fn access(&self, variable: &Variable, access: Access) -> Code {
        let Some(binding) = self.binding(variable) else { return Code::atom(&variable.name) };
        let name = Code::atom(&binding.name);
        match (access, binding.is_reference) {
            (Access::Borrow, false) => name.prefix("&"),
            (Access::Compare, true) => name.prefix("*"),
            (Access::Take, true) if variable.is_copy => name.prefix("*"),
            (Access::Take, false) if variable.is_copy || self.is_movable(variable, &(self.next..self.next + 1)) => name,
            (Access::Take, _) => name.method("clone", []),
            _ => name,
        }
    }

    fn binding(&self, variable: &Variable) -> Option<&Binding> {
        self.bindings.get(variable)?.last()
    }

    fn uses_in(&self, variable: &Variable, range: &Range<usize>) -> &[usize] {
        let uses = self.uses.get(variable).map_or(&[][..], Vec::as_slice);
        let position = |bound: usize| uses.partition_point(|number| *number < bound);
        uses.get(position(range.start)..position(range.end)).unwrap_or_default()
    }

    /// Whether the uses in `here` may move a variable.
    fn is_movable(&self, variable: &Variable, here: &Range<usize>) -> bool {
        let Some(Binding { scope, depth, .. }) = self.binding(variable) else { return false };
        let is_in_other_statement = |earlier: &usize| {
            let common_ancestor = self.ancestors.iter().rfind(|(start, _)| start <= earlier);
            common_ancestor.is_some_and(|(_, kind)| *kind == AncestorKind::Block)
        };
        let is_last = self.uses_in(variable, &(here.end..scope.end)).is_empty();
        let runs_once = || self.ancestors.iter().skip(*depth).all(|(_, kind)| *kind != AncestorKind::Repetition);
        let previous_use = self.uses_in(variable, &(scope.start..here.start)).last();
        is_last && runs_once() && previous_use.is_none_or(is_in_other_statement)
    }

    /// Names the variables of a pattern. A closure's parameter may shadow a variable that the closure does not use, but
    /// a declaration never shadows.
    fn bind(&mut self, pattern: &mut Code, scope: Range<usize>, is_declaration: bool) -> Vec<Variable> {
        let mut bound: Vec<Variable> = Vec::new();
        pattern.visit_mut(&mut |code| {
            let CodeKind::Bind(variable) = code.kind.clone() else { return };
            if self.uses_in(&variable, &scope).is_empty() {
                let unused =
                    if is_declaration { format!("_{}", variable.name.trim_start_matches('_')) } else { "_".into() };
                code.kind = CodeKind::Atom(unused);
                return;
            }
            let clashes = |other| is_declaration || bound.contains(other) || !self.uses_in(other, &scope).is_empty();
            let mut number = if is_declaration { self.numbers.get(&variable.name).copied().unwrap_or(1) } else { 1 };
            let mut name = variable.name.clone();
            while self.visible.get(&name).is_some_and(|others| others.iter().any(clashes)) {
                number += 1;
                name = format!("{}_{number}", variable.name.trim_end_matches('_'));
            }
            if is_declaration {
                self.numbers.insert(variable.name.clone(), number);
            }
            code.kind = CodeKind::Atom(name.clone());
            self.visible.entry(name.clone()).or_default().push(variable.clone());
            let binding = Binding {
                name,
                is_reference: variable.is_reference,
                scope: scope.clone(),
                depth: self.ancestors.len(),
            };
            self.bindings.entry(variable.clone()).or_default().push(binding);
            bound.push(variable);
        });
        bound
    }

    fn unbind(&mut self, bound: &[Variable]) {
        for variable in bound.iter().rev() {
            if let Some(binding) = self.bindings.get_mut(variable).and_then(Vec::pop)
                && let Some(visible) = self.visible.get_mut(&binding.name)
            {
                visible.pop();
            }
        }
    }
}
