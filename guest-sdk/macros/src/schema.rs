//! Reads a struct or an enum, and restates it in the plain form that `wardian::__schema!` takes.

use proc_macro::{Delimiter, Ident, Literal, Spacing, Span, TokenStream, TokenTree};

use crate::{MacroError, code, group, is_word};

const UNSUPPORTED_ITEM: &str =
    "`Schema` is derived for a struct with named fields, or an enum whose variants hold nothing";

/// What the attributes in front of a type, a field or a variant say.
#[derive(Default)]
struct Attributes {
    docs: Vec<TokenStream>,
    rename: Option<TokenStream>,
    default: Option<TokenStream>,
    secret: bool,
}

pub fn expand(item: TokenStream) -> Result<TokenStream, MacroError> {
    let tokens: Vec<_> = item.into_iter().collect();
    let (attributes, rest) = attributes(&tokens, &[])?;
    let [TokenTree::Ident(form), TokenTree::Ident(name), body @ ..] = rest else {
        return Err((UNSUPPORTED_ITEM.into(), Span::call_site()));
    };
    let members = match body {
        [TokenTree::Group(members)] if members.delimiter() == Delimiter::Brace => split_at_commas(members.stream()),
        [TokenTree::Punct(end)] if *end == ';' => Vec::new(),
        [TokenTree::Punct(open), ..] if *open == '<' => {
            return Err(("a schema has no generic types: derive it for a type without parameters".into(), open.span()));
        }
        _ => return Err((UNSUPPORTED_ITEM.into(), name.span())),
    };
    let members: Result<Vec<_>, _> = match form.to_string().as_str() {
        "struct" => members.iter().map(|tokens| field(tokens)).collect(),
        "enum" if !members.is_empty() => members.iter().map(|tokens| variant(tokens)).collect(),
        _ => return Err((UNSUPPORTED_ITEM.into(), name.span())),
    };
    let restated = [word(form), word(name), text(bare(name)), docs(attributes.docs), group(Delimiter::Brace, members?)];
    Ok(TokenStream::from_iter([code("::wardian::__schema!"), group(Delimiter::Brace, restated)]))
}

/// Restates a field as `NAME (KEY) [DOCS] (TYPE) SECRET (DEFAULT)`.
fn field(tokens: &[TokenTree]) -> Result<TokenStream, MacroError> {
    let (attributes, rest) = attributes(tokens, &["rename", "secret", "default"])?;
    let [TokenTree::Ident(name), _colon, kind @ ..] = rest else {
        return Err((UNSUPPORTED_ITEM.into(), Span::call_site()));
    };
    Ok(TokenStream::from_iter([
        word(name),
        key(name, attributes.rename),
        docs(attributes.docs),
        group(Delimiter::Parenthesis, [kind.iter().cloned().collect()]),
        code(&attributes.secret.to_string()),
        group(Delimiter::Parenthesis, attributes.default),
    ]))
}

/// Restates a variant as `NAME LABEL (VALUE) [DOCS]`.
fn variant(tokens: &[TokenTree]) -> Result<TokenStream, MacroError> {
    let (attributes, rest) = attributes(tokens, &["rename"])?;
    match rest {
        [TokenTree::Ident(name)] | [TokenTree::Ident(name), TokenTree::Punct(_), ..] => {
            let parts = [word(name), text(bare(name)), key(name, attributes.rename), docs(attributes.docs)];
            Ok(TokenStream::from_iter(parts))
        }
        _ => Err((UNSUPPORTED_ITEM.into(), rest.last().map_or_else(Span::call_site, TokenTree::span))),
    }
}

/// Parses the leading attributes and skips the visibility, and returns the remaining tokens too. `allowed` lists the
/// `#[schema(..)]` options that are valid here.
fn attributes<'a>(mut tokens: &'a [TokenTree], allowed: &[&str]) -> Result<(Attributes, &'a [TokenTree]), MacroError> {
    let mut found = Attributes::default();
    while let [TokenTree::Punct(hash), TokenTree::Group(attribute), rest @ ..] = tokens
        && *hash == '#'
    {
        match flattened(attribute.stream()).as_slice() {
            [name, _equals, line @ ..] if is_word(name, "doc") && !line.is_empty() => {
                found.docs.push(line.iter().cloned().collect());
            }
            [name, TokenTree::Group(options)] if is_word(name, "schema") => {
                for option_tokens in split_at_commas(options.stream()) {
                    option(&option_tokens, allowed, &mut found)?;
                }
            }
            [name, ..] if is_word(name, "schema") => return Err(("write `#[schema(OPTION)]`".into(), name.span())),
            _ => {}
        }
        tokens = rest;
    }
    let rest = match tokens {
        [first, TokenTree::Group(_), rest @ ..] | [first, rest @ ..] if is_word(first, "pub") => rest,
        // `macro_rules` passes a visibility on as one token.
        [TokenTree::Group(visibility), rest @ ..] if visibility.delimiter() == Delimiter::None => rest,
        _ => tokens,
    };
    Ok((found, rest))
}

fn option(tokens: &[TokenTree], allowed: &[&str], found: &mut Attributes) -> Result<(), MacroError> {
    let name = tokens.first().map(ToString::to_string).filter(|name| allowed.contains(&name.as_str()));
    let value = match tokens {
        [_, TokenTree::Punct(equals), value @ ..] if *equals == '=' && !value.is_empty() => {
            Some(value.iter().cloned().collect())
        }
        _ => None,
    };
    match (name.as_deref(), value) {
        (Some("secret"), None) if tokens.len() == 1 => found.secret = true,
        (Some("rename"), value @ Some(_)) => found.rename = value,
        (Some("default"), value @ Some(_)) => found.default = value,
        _ => {
            let message = "a field takes `secret`, `default = VALUE` and `rename = \"NAME\"`, a variant takes `rename`, \
                           and a type takes no option";
            return Err((message.into(), tokens.first().map_or_else(Span::call_site, TokenTree::span)));
        }
    }
    Ok(())
}

/// Splits at commas, except those between a type's angle brackets, which the compiler does not group into one token.
fn split_at_commas(stream: TokenStream) -> Vec<Vec<TokenTree>> {
    let mut parts = Vec::new();
    let mut part = Vec::new();
    let mut depth = 0_usize;
    for token in stream {
        let follows_dash =
            matches!(part.last(), Some(TokenTree::Punct(dash)) if *dash == '-' && dash.spacing() == Spacing::Joint);
        match &token {
            TokenTree::Punct(mark) if *mark == ',' && depth == 0 => {
                parts.push(std::mem::take(&mut part));
                continue;
            }
            TokenTree::Punct(mark) if *mark == '<' => depth += 1,
            TokenTree::Punct(mark) if *mark == '>' && !follows_dash => depth = depth.saturating_sub(1),
            _ => {}
        }
        part.push(token);
    }
    if !part.is_empty() {
        parts.push(part);
    }
    parts
}

/// Unwraps an attribute's content, which `macro_rules` passes on as one token.
fn flattened(stream: TokenStream) -> Vec<TokenTree> {
    stream.into_iter().flat_map(|token| crate::contents(&token)).collect()
}

/// The name of a field or a variant in the schema. Pulumi's names are in camel case, whatever language uses them.
fn key(name: &Ident, rename: Option<TokenStream>) -> TokenStream {
    group(Delimiter::Parenthesis, [rename.unwrap_or_else(|| text(camel_case(&bare(name))))])
}

fn camel_case(name: &str) -> String {
    let mut key = String::new();
    for word in name.split('_').filter(|word| !word.is_empty()) {
        let (first, rest) = word.split_at(word.chars().next().map_or(0, char::len_utf8));
        key += &if key.is_empty() { first.to_lowercase() } else { first.to_uppercase() };
        key += rest;
    }
    key
}

fn bare(name: &Ident) -> String {
    name.to_string().trim_start_matches("r#").to_owned()
}

fn word(ident: &Ident) -> TokenStream {
    TokenTree::from(ident.clone()).into()
}

fn text(text: String) -> TokenStream {
    TokenTree::from(Literal::string(&text)).into()
}

fn docs(lines: Vec<TokenStream>) -> TokenStream {
    group(Delimiter::Bracket, lines.into_iter().flat_map(|line| [line, code(",")]))
}
