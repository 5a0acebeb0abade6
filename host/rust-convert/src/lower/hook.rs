//! `hook` blocks, each of which runs a command.

use super::{Body, Meaning};
use crate::diagnostic::Result;
use crate::rust::{Capture, Code, Variable, path};
use crate::syntax::{Block, Expression, Form};
use crate::typed::{Builtin, Held, Type, Typed};

impl Body<'_, '_> {
    pub fn hook(&mut self, block: &Block) -> Result<Typed> {
        let is_for_errors = match &block.labels[..] {
            [kind, _] if kind != "resource" && kind != "error" => {
                return Err("a hook is a `resource` hook or an `error` hook".into());
            }
            labels => labels.len() == 2 && labels[0] == "error",
        };
        block.allow(if is_for_errors { &["command"] } else { &["command", "ignoreErrors", "onDryRun"] })?;
        let command = block.attribute("command").ok_or("a hook needs a `command`")?;

        let parameter = Variable::new(if is_for_errors { "failure" } else { "args" }, false, true);
        let mut event = Typed::variable(&parameter, Type::Builtin(Builtin::HookEvent));
        if is_for_errors {
            event =
                event.derive(Type::Builtin(Builtin::HookEvent), |it| it.code.clone().field("step")).held(Held::Place);
        }
        let run = self.naming("args", Meaning::Value(event.into()), |body| body.command(command))?;
        let awaited = |output: Code| output.field("await").method("known", []).tried();
        let (of, body) = if is_for_errors {
            let constant = |capture, value| [Code::closure(capture, Code::atom("_"), Code::atom(value))];
            let succeeded = run
                .method("map", constant(Capture::Once, "true"))
                .method("recover", constant(Capture::Once, "Ok(false)"));
            let retry = Variable::owned("retry");
            let result = Code::call("Ok", [awaited(retry.place()).method("into_value", [])]);
            (
                Builtin::ErrorHook,
                vec![
                    succeeded
                        .assigned(retry.bind(), None)
                        .noted(&["The step is tried again if the command succeeds.".into()]),
                    result,
                ],
            )
        } else {
            (Builtin::Hook, vec![awaited(run).statement(), Code::atom("Ok(())")])
        };

        let (of, name) = (Type::Builtin(of), self.engine_name(block, None)?);
        let mut code = Code::call(
            of.spelled() + "::new",
            [name.pass(), Code::closure(Capture::Callback, parameter.bind(), Code::block(body))],
        );
        let mut names = command.names();
        names.sort_unstable();
        names.dedup();
        for name in names.into_iter().filter(|name| *name != "args") {
            let Some(Meaning::Value(needed)) = self.meaning(name) else { continue };
            let innermost = needed.of.around(&|it| if it.is_resource() { Type::Value.output() } else { it.clone() });
            if let Type::Module(module) = &needed.of {
                let outputs = module.outputs.iter().filter(|it| it.of.holds_outputs());
                code = outputs
                    .fold(code, |code, it| code.method("needs", [needed.code.clone().field(&it.spelling).prefix("&")]));
            } else if innermost.holds_outputs() {
                code = code.method("needs", [needed.clone().sendable().pass()]);
            }
        }
        for (attribute, method) in [("onDryRun", "on_preview"), ("ignoreErrors", "ignore_errors")] {
            if block.attribute(attribute).map_or(Ok(false), Expression::flag)? {
                code = code.method(method, []);
            }
        }
        self.bind(block.name(), Typed::owned(code.method("register", []), of))
    }

    /// The output of running a command, whose executable must be granted by name.
    fn command(&mut self, command: &Expression) -> Result<Code> {
        let Some((program, arguments)) = command.items()?.split_first() else {
            return Err(command.span.problem("this is empty"));
        };
        match &program.form {
            Form::Text(name) => drop(self.conversion.pass.commands.insert(name.clone())),
            // It fails before anything is run.
            Form::Call(call) if call.name == "notImplemented" => {}
            _ => {
                return Err(program
                    .span
                    .problem("write the executable out as a string, so that it can be granted by name"));
            }
        }
        let mut code = Code::call(path("wardian::Command") + "::new", [self.text(program)?.pass()]);
        for argument in arguments {
            code = code.method("arg", [self.text(argument)?.sealed().pass()]);
        }
        Ok(code.method("run", []))
    }
}
