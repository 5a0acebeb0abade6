//! Splits a format string at its placeholders, so that each argument can be formatted when its value is available.

use proc_macro::{Delimiter, Ident, Span, TokenStream, TokenTree};

use crate::{MacroError, code, contents, group, with_span};

/// A part of the format string, still as source text, so that the compiler reads its escapes.
enum Piece<'a> {
    Text(&'a str),
    Placeholder { argument: &'a str, spec: &'a str },
}

struct Argument {
    name: Option<String>,
    value: TokenStream,
    used: bool,
}

/// The input is a literal and then expressions, separated by commas. Each is one token, as `macro_rules` passes it on.
pub fn expand(input: TokenStream) -> Result<TokenStream, MacroError> {
    let mut tokens = input.into_iter().step_by(2);
    let literal = tokens.next().and_then(|token| contents(&token).pop()).ok_or((String::new(), Span::call_site()))?;
    let source = literal.to_string();
    let span = literal.span();
    let problem = |message: &str| (message.to_owned(), span);
    let (open, close) = source.find('"').zip(source.rfind('"')).ok_or_else(|| problem("expected a format string"))?;
    let quoted = |text: &str| {
        let literal = code(&format!("{}{text}{}", &source[..=open], &source[close..]));
        literal.into_iter().map(|token| with_span(token, span)).collect::<TokenStream>()
    };
    let format = |parts: Vec<TokenStream>| {
        TokenStream::from_iter([code("::std::format!"), group(Delimiter::Parenthesis, parts)])
    };

    let mut arguments: Vec<_> = tokens.map(argument).collect();
    let mut body = vec![code("let mut __template = __Template::default();")];
    let mut next = 0;
    for piece in split_format_string(&source[open + 1..close], source.starts_with('r')).map_err(problem)? {
        let (receiver, parts) = match piece {
            Piece::Text(text) => (code("__template.text"), vec![format(vec![quoted(text)])]),
            Piece::Placeholder { spec, .. } if takes_an_argument(spec) => {
                return Err(problem("a width or precision must be a number or a variable, as in `{:width$}`"));
            }
            Piece::Placeholder { argument, spec } => {
                let index =
                    argument_index(argument, &mut next, &mut arguments, span).map_err(|message| problem(&message))?;
                let formatter = format(vec![quoted(&format!("{{0{spec}}}")), code(", __value")]);
                (
                    code(&format!("(&__Hole(__arguments.{index})).fill")),
                    vec![code("&mut __template, move |__value|"), formatter],
                )
            }
        };
        body.extend([receiver, group(Delimiter::Parenthesis, parts), code(";")]);
    }
    body.push(code("__template.finish()"));

    if let Some(unused) = arguments.iter().find(|argument| !argument.used) {
        let span = unused.value.clone().into_iter().next().map_or(span, |token| token.span());
        return Err(("this argument is never used".into(), span));
    }
    let borrowed = arguments
        .into_iter()
        .flat_map(|argument| [code("&"), group(Delimiter::Parenthesis, [argument.value]), code(",")]);
    let arm = group(Delimiter::Brace, [code("__arguments =>"), group(Delimiter::Brace, body)]);
    Ok(TokenStream::from_iter([code("match"), group(Delimiter::Parenthesis, borrowed), arm]))
}

/// Whether a format spec takes its width or precision from a positional argument.
fn takes_an_argument(spec: &str) -> bool {
    let is_position = |before: &str| {
        let word = before.rsplit(|part: char| !part.is_alphanumeric() && part != '_').next();
        word.is_some_and(|word| word.parse::<usize>().is_ok())
    };
    spec.contains(".*") || spec.match_indices('$').any(|(at, _)| is_position(&spec[..at]))
}

fn argument(token: TokenTree) -> Argument {
    match contents(&token).as_slice() {
        [TokenTree::Ident(name), TokenTree::Punct(equals), value @ ..]
            if *equals == '=' && equals.spacing() == proc_macro::Spacing::Alone =>
        {
            Argument { name: Some(name.to_string()), value: value.iter().cloned().collect(), used: false }
        }
        _ => Argument { name: None, value: token.into(), used: false },
    }
}

/// The index of the argument that a placeholder refers to. A name that matches no argument captures a variable in
/// scope.
fn argument_index(
    placeholder: &str,
    next: &mut usize,
    arguments: &mut Vec<Argument>,
    span: Span,
) -> Result<usize, String> {
    let is_name = placeholder.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && placeholder.chars().all(|part| part.is_alphanumeric() || part == '_');
    let index = if is_name {
        arguments.iter().position(|argument| argument.name.as_deref() == Some(placeholder)).unwrap_or_else(|| {
            let value = TokenTree::from(Ident::new(placeholder, span)).into();
            arguments.push(Argument { name: Some(placeholder.into()), value, used: false });
            arguments.len() - 1
        })
    } else {
        let index = match placeholder {
            "" => std::mem::replace(next, *next + 1),
            number => {
                number.parse().map_err(|_| format!("`{number}` is no name or position: pass it as an argument"))?
            }
        };
        let is_positional = arguments.get(index).is_some_and(|argument| argument.name.is_none());
        if !is_positional {
            return Err("the format string has more placeholders than arguments".into());
        }
        index
    };
    arguments[index].used = true;
    Ok(index)
}

fn split_format_string(source: &str, raw: bool) -> Result<Vec<Piece<'_>>, &'static str> {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut at = 0;
    let bytes = source.as_bytes();
    let closing = |from: usize| source[from..].find('}').map(|offset| from + offset).ok_or("a `{` is never closed");
    while at < bytes.len() {
        at = match &bytes[at..] {
            [b'\\', b'u', b'{', ..] if !raw => closing(at)? + 1,
            [b'\\', ..] if !raw => at + 2,
            [b'{', b'{', ..] => at + 2,
            [b'{', ..] => {
                let end = closing(at)?;
                let inside = &source[at + 1..end];
                let (argument, spec) = inside.split_at(inside.find(':').unwrap_or(inside.len()));
                pieces.push(Piece::Text(&source[start..at]));
                pieces.push(Piece::Placeholder { argument: argument.trim(), spec });
                start = end + 1;
                start
            }
            _ => at + 1,
        };
    }
    pieces.push(Piece::Text(&source[start..]));
    pieces.retain(|piece| !matches!(piece, Piece::Text("")));
    Ok(pieces)
}
