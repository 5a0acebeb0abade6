//! `hook` blocks, each of which runs a command.

use super::{Body, Symbol};
use crate::diagnostic::Result;
use crate::rust::{Capture, Code, Variable, path};
use crate::syntax::{Block, ExprKind, Expression};
use crate::typed::{Builtin, Ownership, Type, Typed};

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
            let step = event.derive(Type::Builtin(Builtin::HookEvent), |failure| failure.code.clone().field("step"));
            event = step.with_ownership(Ownership::Place);
        }
        let run = self.with_symbol("args", Symbol::Value(event.into()), |body| body.command(command))?;
        let awaited = |output: Code| output.field("await").method("known", []).with_try();
        let (ty, body) = if is_for_errors {
            let constant = |capture, value| [Code::closure(capture, Code::atom("_"), Code::atom(value))];
            let succeeded = run
                .method("map", constant(Capture::Once, "true"))
                .method("recover", constant(Capture::Once, "Ok(false)"));
            let retry = Variable::owned("retry");
            let result = Code::call("Ok", [awaited(retry.place()).method("into_value", [])]);
            let comment = "The step is tried again if the command succeeds.".into();
            let statement = succeeded.into_let(retry.bind(), None).with_comments(&[comment]);
            (Builtin::ErrorHook, vec![statement, result])
        } else {
            (Builtin::Hook, vec![awaited(run).statement(), Code::atom("Ok(())")])
        };

        let ty = Type::Builtin(ty);
        let name = self.engine_name(block, None)?;
        let callback = Code::closure(Capture::Callback, parameter.bind(), Code::block(body));
        let mut code = Code::call(ty.to_rust() + "::new", [name.as_argument(), callback]);
        let mut names = command.names();
        names.sort_unstable();
        names.dedup();
        for name in names.into_iter().filter(|name| *name != "args") {
            let Some(Symbol::Value(needed)) = self.symbol(name) else { continue };
            let innermost =
                needed.ty.map_innermost(&|ty| if ty.is_resource() { Type::Value.output() } else { ty.clone() });
            if let Type::Module(module) = &needed.ty {
                for output in module.outputs.iter().filter(|output| output.ty.holds_outputs()) {
                    code = code.method("needs", [needed.code.clone().field(&output.rust_name).prefix("&")]);
                }
            } else if innermost.holds_outputs() {
                code = code.method("needs", [needed.clone().into_serializable().as_argument()]);
            }
        }
        for (attribute, method) in [("onDryRun", "on_preview"), ("ignoreErrors", "ignore_errors")] {
            if block.attribute(attribute).map_or(Ok(false), Expression::flag)? {
                code = code.method(method, []);
            }
        }
        self.bind(block.name(), Typed::owned(code.method("register", []), ty))
    }

    /// The output of running a command, whose executable must be granted by name.
    fn command(&mut self, command: &Expression) -> Result<Code> {
        let Some((program, arguments)) = command.items()?.split_first() else {
            return Err(command.span.problem("this is empty"));
        };
        match &program.kind {
            ExprKind::Text(name) => drop(self.conversion.pass.commands.insert(name.clone())),
            // This call fails before any command runs, so there is nothing to grant.
            ExprKind::Call(call) if call.name == "notImplemented" => {}
            _ => {
                let message = "write the executable out as a string, so that it can be granted by name";
                return Err(program.span.problem(message));
            }
        }
        let mut code = Code::call(path("wardian::Command") + "::new", [self.text(program)?.as_argument()]);
        for argument in arguments {
            code = code.method("arg", [self.text(argument)?.wrap_in_map().as_argument()]);
        }
        Ok(code.method("run", []))
    }
}
