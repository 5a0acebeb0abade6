//! Puts one request to an entry point that is compiled into this process.

use std::cell::RefCell;
use std::rc::Rc;

use serde_json::Value as Json;
use wardian::Stack;
use wardian_native::{Guest, Native};
use wardian_run::{Assignment, Command, Conclusion, Run, Settings};
use wardian_value::{Node, Value};

/// The answer, or the title of the one report.
pub fn ask<F>(question: Json, main: impl FnOnce(Stack) -> F + 'static) -> Result<Value, String>
where
    F: Future<Output = wardian::Result<()>> + 'static,
{
    let run = Rc::new(RefCell::new(Run::new(Settings::for_assignment(Assignment::Question(value(question))))));
    let mut guest = Native::new(main);
    loop {
        while let Some(command) = run.borrow_mut().next_command() {
            if let Command::Finish(verdict) = command {
                return match (verdict.conclusion, verdict.reports.as_slice()) {
                    (Some(Conclusion::Answered(answer)), []) => Ok(answer),
                    (None, [report]) => Err(report.title.clone()),
                    other => panic!("{other:#?}"),
                };
            }
        }
        let turn = run.borrow_mut().next_turn().expect("a question waits for nothing");
        guest.take_turn(turn, &run);
    }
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
