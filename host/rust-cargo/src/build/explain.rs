//! rustc's errors, as a Pulumi program's author needs them: one for all the inputs that a builder lacks, and help for
//! the mistakes that the SDK's types cannot explain themselves.

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticSpan};

/// The words around the input's name in the message that a generated crate gives a missing input.
const MISSING_INPUT: (&str, &str) = ("the required input `", "` of `");

/// A test that recognizes a mistake, and the help for that mistake.
type Hint = (fn(&Diagnostic) -> bool, &'static str);

const HINTS: [Hint; 4] = [
    (
        |error| source_has(error, "tokio::main") || error.message.contains("are supported on wasm"),
        "a program has no tokio: mark its entry point `#[wardian::main]`, and use `wardian::spawn` and `wardian::sleep`",
    ),
    (
        |error| has_code(error, &["E0277"]) && error.message.contains("`?`") && mentions(error, "Resolved<"),
        "an awaited output may be unknown, so write `.await.known()?`",
    ),
    (
        |error| has_code(error, &["E0308"]) && source_has(error, "depends_on(["),
        "an array holds one type, so give resources of several types as a tuple: `depends_on((&a, &b))`",
    ),
    (
        is_unfinished_builder,
        "this is still a builder: finish a resource with `.create()`, and a function with `.call()`",
    ),
];

pub(super) fn render(errors: &[Diagnostic]) -> String {
    let rendered = errors.chunk_by(are_of_same_builder).map(|group| match missing_input(&group[0]) {
        Some((_, owner)) => render_missing(group, owner),
        None => with_hint(&group[0]),
    });
    rendered.collect::<Vec<_>>().join("\n\n")
}

pub(super) fn text(diagnostic: &Diagnostic) -> &str {
    diagnostic.rendered.as_deref().unwrap_or(&diagnostic.message).trim_end()
}

/// Whether both errors are for missing inputs of one builder.
fn are_of_same_builder(one: &Diagnostic, other: &Diagnostic) -> bool {
    let Some((_, owner)) = missing_input(one) else { return false };
    let Some((_, other_owner)) = missing_input(other) else { return false };
    owner == other_owner && primary_span(one).map(place) == primary_span(other).map(place)
}

/// The input and the item that lacks it.
fn missing_input(error: &Diagnostic) -> Option<(&str, &str)> {
    let (input, rest) = error.message.strip_prefix(MISSING_INPUT.0)?.split_once(MISSING_INPUT.1)?;
    Some((input, rest.split_once('`')?.0))
}

/// Keeps the first error's snippet, and drops rustc's account of the marker traits.
fn render_missing(errors: &[Diagnostic], owner: &str) -> String {
    let inputs = Vec::from_iter(errors.iter().filter_map(missing_input).map(|(input, _)| input));
    let is_snippet = |line: &&str| !["help:", "note:", "= "].iter().any(|start| line.trim_start().starts_with(start));
    let snippet = Vec::from_iter(text(&errors[0]).lines().skip(1).take_while(is_snippet)).join("\n");
    let snippet = snippet.trim_end_matches([' ', '|', '\n']);
    if let [_] = inputs[..] {
        return format!("error[E0277]: {}\n{snippet}", errors[0].message);
    }
    let snippet = snippet.replace(&format!("`.{}(..)`", inputs[0]), "a setter for each");
    format!(
        "error[E0277]: {} required inputs of `{owner}` are missing: `{}`\n{snippet}",
        inputs.len(),
        inputs.join("`, `")
    )
}

fn with_hint(error: &Diagnostic) -> String {
    match HINTS.iter().find(|(applies, _)| applies(error)) {
        Some((_, help)) => format!("{}\nhelp: {help}", text(error)),
        None => text(error).to_owned(),
    }
}

/// A getter that a builder lacks, a setter that is called as a getter, or a builder that is given as a resource.
fn is_unfinished_builder(error: &Diagnostic) -> bool {
    let is_setter = has_code(error, &["E0061"]) && mentions(error, "IntoInput<") && error.message.contains("but 0 arg");
    let names_builder = ["Builder`", "Builder<", "Builder:"].iter().any(|end| error.message.contains(end));
    let lacks_getter = has_code(error, &["E0599"]) && !mentions(error, "with a similar name");
    is_setter || (names_builder && (lacks_getter || has_code(error, &["E0277"])))
}

fn has_code(error: &Diagnostic, codes: &[&str]) -> bool {
    error.code.as_ref().is_some_and(|code| codes.contains(&code.code.as_str()))
}

fn mentions(error: &Diagnostic, words: &str) -> bool {
    text(error).contains(words)
}

/// Whether the lines that an error points at, or the macro that they come from, have this text.
fn source_has(error: &Diagnostic, words: &str) -> bool {
    let Some(span) = primary_span(error) else { return false };
    let is_in_macro = span.expansion.as_ref().is_some_and(|expansion| expansion.macro_decl_name.contains(words));
    is_in_macro || span.text.iter().any(|line| line.text.contains(words))
}

fn primary_span(error: &Diagnostic) -> Option<&DiagnosticSpan> {
    error.spans.iter().find(|span| span.is_primary)
}

fn place(span: &DiagnosticSpan) -> (&str, u32, u32) {
    (&span.file_name, span.byte_start, span.byte_end)
}
