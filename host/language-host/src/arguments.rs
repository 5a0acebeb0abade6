//! The plugin's command line, which the engine writes.

pub(crate) const USAGE: &str = "\
The Pulumi language plugin for `runtime: wasm`. The Pulumi CLI starts it; put it on PATH and run `pulumi up`.

Usage: pulumi-language-wasm [FLAGS] [ENGINE_ADDRESS]

With no address it prints its port and waits for a CLI that has PULUMI_DEBUG_LANGUAGES=wasm:PORT.";

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Invocation {
    Help,
    Version,
    Serve { engine: Option<String> },
}

/// The engine's flags are about its own logging and tracing. All are ignored, so that a newer engine may add more.
pub(crate) fn parse(arguments: impl IntoIterator<Item = String>) -> Invocation {
    let mut engine = None;
    let mut arguments = arguments.into_iter();
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "-h" | "--help" => return Invocation::Help,
            "-V" | "--version" => return Invocation::Version,
            "--tracing" | "-tracing" => drop(arguments.next()),
            flag if flag.starts_with('-') => {}
            _ => engine = Some(argument),
        }
    }
    Invocation::Serve { engine }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_address_is_the_last_argument_that_belongs_to_no_flag() {
        let parse = |line: &str| parse(line.split_whitespace().map(str::to_owned));
        let serve = |engine: Option<&str>| Invocation::Serve { engine: engine.map(str::to_owned) };
        assert_eq!(parse("--logtostderr -v=9 --tracing file:t --new thing 127.0.0.1:5"), serve(Some("127.0.0.1:5")));
        assert_eq!(parse("--tracing file:t"), serve(None));
        assert_eq!(parse("--version"), Invocation::Version);
    }
}
