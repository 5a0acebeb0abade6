//! Puts one request to an entry point that is compiled into this process.

use std::cell::RefCell;
use std::rc::Rc;

use serde_json::Value as Json;
use wardian::Stack;
use wardian_run::{Assignment, AssignmentOutcome, Command, Run, Settings};
use wardian_run_native::{InProcessGuest, NativeGuest};
use wardian_value::{Node, Value};

/// The answer, or the title of the one report.
pub fn ask<F>(question: Json, main: impl FnOnce(Stack) -> F + 'static) -> Result<Value, String>
where
    F: Future<Output = wardian::Result<()>> + 'static,
{
    let run = Rc::new(RefCell::new(Run::new(Settings::for_assignment(Assignment::Question(value(question))))));
    let mut guest = InProcessGuest::new(main);
    loop {
        let commands = Vec::from_iter(std::iter::from_fn(|| run.borrow_mut().next_command()));
        for command in commands {
            if let Command::Finish(verdict) = command {
                return match (verdict.assignment_outcome, verdict.reports.as_slice()) {
                    (Some(AssignmentOutcome::Answered(answer)), []) => Ok(tidied(answer)),
                    (None, [report]) => Err(run.borrow().mask(&report.title)),
                    other => panic!("{other:#?}"),
                };
            }
        }
        let turn = run.borrow_mut().next_turn().expect("a question waits for nothing");
        guest.take_turn(turn, &run);
    }
}

/// A secret in a secret is one secret on the wire.
fn tidied(answer: Value) -> Value {
    let mut nodes = answer.into_nodes();
    nodes.dedup_by(|inner, outer| *inner == Node::Secret && *outer == Node::Secret);
    Value::from_nodes(nodes).unwrap()
}

/// JSON in which `"?"` is an unknown, `"@"` a component, and `{"$": VALUE}` a secret.
pub fn value(json: Json) -> Value {
    let special = |node| match node {
        Node::Text(text) if text == "?" => Node::Unknown,
        Node::Text(text) if text == "@" => Node::Reference(Box::new(wardian_value::Reference {
            urn: "urn:pulumi:dev::shop::p:index:C::c".into(),
            id: wardian_value::Identity::Absent,
            package_version: String::new(),
        })),
        Node::Map(keys) if keys == ["$"] => Node::Secret,
        other => other,
    };
    Value::from_nodes(Value::from(json).into_nodes().into_iter().map(special).collect()).unwrap()
}
