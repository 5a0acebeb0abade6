//! Node's own command-line options, from the runtime option `nodeargs` or the variable `NODE_OPTIONS`.

/// These tune Node's memory, warnings and stack traces, or ask for what is now its default.
const HARMLESS_FLAGS: [&str; 22] = [
    "--enable-source-maps",
    "--experimental-detect-module",
    "--experimental-fetch",
    "--experimental-json-modules",
    "--experimental-modules",
    "--experimental-require-module",
    "--experimental-top-level-await",
    "--no-deprecation",
    "--no-enable-source-maps",
    "--no-experimental-strip-types",
    "--no-network-family-autoselection",
    "--no-strip-types",
    "--no-warnings",
    "--optimize-for-size",
    "--pending-deprecation",
    "--trace-deprecation",
    "--trace-exit",
    "--trace-uncaught",
    "--trace-warnings",
    "--use-bundled-ca",
    "--use-openssl-ca",
    "--use-system-ca",
];

/// The same, for options that take a value.
const HARMLESS_SETTINGS: [&str; 11] = [
    "--disable-warning",
    "--dns-result-order",
    "--es-module-specifier-resolution",
    "--experimental-specifier-resolution",
    "--max-heap-size",
    "--max-http-header-size",
    "--max-old-space-size",
    "--max-old-space-size-percentage",
    "--max-semi-space-size",
    "--stack-size",
    "--stack-trace-limit",
];

const TYPESCRIPT_FLAGS: [&str; 3] = ["--experimental-strip-types", "--experimental-transform-types", "--strip-types"];

/// The packages whose loaders compile TypeScript, which the runtime does itself.
const TYPESCRIPT_LOADERS: [&str; 4] = ["@swc-node/register", "esbuild-register", "ts-node", "tsx"];

/// The packages that resolve tsconfig's `paths` or apply source maps, which the runtime does too.
const OTHER_LOADERS: [&str; 2] = ["source-map-support", "tsconfig-paths"];

#[derive(Debug, Default, PartialEq)]
pub(crate) struct NodeArguments {
    /// Whether they make Node load TypeScript, as is usual beside `typescript: false`.
    pub loads_typescript: bool,
    /// The modules to load before the program, in Node's order: those of `--require`, then those of `--import`.
    pub preload: Vec<String>,
}

/// Each message reads after the name of the option or the variable.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ArgumentError {
    #[error("has a quote that is not closed")]
    OpenQuote,
    #[error("has `{}` with no value after it", .0.escape_debug())]
    NoValue(String),
    #[error("has `{}`, which Wardian's runtime cannot honour; remove it", .0.escape_debug())]
    Unsupported(String),
}

impl NodeArguments {
    pub fn parse(text: &str) -> Result<Self, ArgumentError> {
        let mut words = shlex::split(text).ok_or(ArgumentError::OpenQuote)?.into_iter();
        let mut loads_typescript = false;
        let mut required = Vec::new();
        let mut imported = Vec::new();
        while let Some(word) = words.next() {
            let (written_name, attached) = match word.split_once('=') {
                Some((name, value)) => (name, Some(value.to_owned())),
                None => (word.as_str(), None),
            };
            let name = written_name.replace('_', "-");
            let value = || {
                let value = attached.or_else(|| words.next()).filter(|value| !value.is_empty());
                value.ok_or_else(|| ArgumentError::NoValue(written_name.to_owned()))
            };
            match name.as_str() {
                "-r" | "--require" | "--import" | "--loader" | "--experimental-loader" => {
                    let module = value()?;
                    if is_in(&module, &TYPESCRIPT_LOADERS) {
                        loads_typescript = true;
                    } else if is_in(&module, &OTHER_LOADERS) {
                        continue;
                    } else if name.ends_with("loader") || module.contains('\n') {
                        return Err(ArgumentError::Unsupported(format!("{written_name} {module}")));
                    } else if name == "--import" {
                        imported.push(module);
                    } else {
                        required.push(module);
                    }
                }
                name if TYPESCRIPT_FLAGS.contains(&name) => loads_typescript = true,
                name if HARMLESS_FLAGS.contains(&name) => {}
                name if HARMLESS_SETTINGS.contains(&name) => _ = value()?,
                _ => return Err(ArgumentError::Unsupported(written_name.to_owned())),
            }
        }
        required.append(&mut imported);
        Ok(Self { loads_typescript, preload: required })
    }
}

/// Whether a module is in one of these packages. It may be named by its path, as in `./node_modules/tsx/dist/cjs`.
fn is_in(module: &str, packages: &[&str]) -> bool {
    let module = module.rsplit("node_modules/").next().unwrap_or(module);
    let mut subpaths = packages.iter().filter_map(|package| module.strip_prefix(package));
    subpaths.any(|subpath| subpath.is_empty() || subpath.starts_with('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loaders_are_replaced_and_other_modules_are_preloaded() {
        for (text, loads_typescript, preload) in [
            ("", false, &[][..]),
            ("--max_old_space_size=8192 --disable-warning DEP0040\n--no-warnings=ExperimentalWarning", false, &[]),
            ("--loader ts-node/esm --no-warnings", true, &[]),
            ("--import=tsx -r tsconfig-paths/register", true, &[]),
            ("-r ./node_modules/ts-node/register/transpile-only", true, &[]),
            (
                "--import ./b.mjs -r 'my setup.js' --require=tsx-helpers",
                false,
                &["my setup.js", "tsx-helpers", "./b.mjs"],
            ),
        ] {
            let preload = preload.iter().map(ToString::to_string).collect();
            assert_eq!(NodeArguments::parse(text), Ok(NodeArguments { loads_typescript, preload }), "{text}");
        }
    }

    #[test]
    fn the_rest_is_refused_by_name() {
        for (text, expected) in [
            ("--no-warnings --conditions=development", "has `--conditions`, which"),
            ("--env-file .env", "has `--env-file`, which"),
            ("--loader ./hooks.mjs", "has `--loader ./hooks.mjs`, which"),
            ("-r", "has `-r` with no value"),
            ("-r \"a", "has a quote"),
        ] {
            let message = NodeArguments::parse(text).unwrap_err().to_string();
            assert!(message.starts_with(expected), "{message}");
        }
    }
}
