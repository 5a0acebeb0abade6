//! Cuts a format string at its placeholders, so that each argument can be formatted when its value is there.

use proc_macro::{Delimiter, Ident, Span, TokenStream, TokenTree};

use crate::{Problem, code, contents, group, with_span};

/// A part of the format string, still as source text, so that the compiler reads its escapes.
enum Piece<'a> {
    Text(&'a str),
    Hole { argument: &'a str, style: &'a str },
}

struct Argument {
    name: Option<String>,
    value: TokenStream,
    used: bool,
}

/// The input is a literal and expressions between commas, each one token, as `macro_rules` hands them on.
pub fn expand(input: TokenStream) -> Result<TokenStream, Problem> {
    let mut tokens = input.into_iter().step_by(2);
    let literal = tokens.next().and_then(|token| contents(&token).pop()).ok_or((String::new(), Span::call_site()))?;
    let (source, span) = (literal.to_string(), literal.span());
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
    for piece in cut(&source[open + 1..close], source.starts_with('r')).map_err(problem)? {
        let (receiver, parts) = match piece {
            Piece::Text(text) => (code("__template.text"), vec![format(vec![quoted(text)])]),
            Piece::Hole { style, .. } if takes_an_argument(style) => {
                return Err(problem("a width or precision must be a number or a variable, as in `{:width$}`"));
            }
            Piece::Hole { argument, style } => {
                let index = find(argument, &mut next, &mut arguments, span).map_err(|message| problem(&message))?;
                let formatter = format(vec![quoted(&format!("{{0{style}}}")), code(", __value")]);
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
    let borrowed =
        arguments.into_iter().flat_map(|it| [code("&"), group(Delimiter::Parenthesis, [it.value]), code(",")]);
    let arm = group(Delimiter::Brace, [code("__arguments =>"), group(Delimiter::Brace, body)]);
    Ok(TokenStream::from_iter([code("match"), group(Delimiter::Parenthesis, borrowed), arm]))
}

fn takes_an_argument(style: &str) -> bool {
    let is_position = |before: &str| {
        let word = before.rsplit(|part: char| !part.is_alphanumeric() && part != '_').next();
        word.is_some_and(|word| word.parse::<usize>().is_ok())
    };
    style.contains(".*") || style.match_indices('$').any(|(at, _)| is_position(&style[..at]))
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

/// The index of the argument that a placeholder names. A name that no argument has is a variable in scope.
fn find(placeholder: &str, next: &mut usize, arguments: &mut Vec<Argument>, span: Span) -> Result<usize, String> {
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
        arguments
            .get(index)
            .filter(|it| it.name.is_none())
            .ok_or("the format string has more placeholders than arguments")?;
        index
    };
    arguments[index].used = true;
    Ok(index)
}

fn cut(source: &str, raw: bool) -> Result<Vec<Piece<'_>>, &'static str> {
    let (mut pieces, mut start, mut at) = (Vec::new(), 0, 0);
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
                let (argument, style) = inside.split_at(inside.find(':').unwrap_or(inside.len()));
                pieces.extend([Piece::Text(&source[start..at]), Piece::Hole { argument: argument.trim(), style }]);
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
