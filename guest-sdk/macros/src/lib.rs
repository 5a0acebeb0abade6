//! The procedural macros of the `wardian` crate. They use no parsing library, since every program has to compile them.

mod interpolate;
mod schema;

use proc_macro::{Delimiter, Group, Literal, Span, TokenStream, TokenTree};

/// The message of a compile error, and where it points.
type MacroError = (String, Span);

#[proc_macro_attribute]
pub fn main(arguments: TokenStream, mut item: TokenStream) -> TokenStream {
    let tokens: Vec<_> = item.clone().into_iter().collect();
    let async_fn = tokens.windows(3).find(|window| is_word(&window[0], "async") && is_word(&window[1], "fn"));
    let name = async_fn.map(|window| &window[2]);
    let generated = match (arguments.into_iter().next(), name) {
        (Some(argument), _) => error("`#[wardian::main]` takes no arguments", argument.span()),
        (None, None) => {
            error("`#[wardian::main]` goes on `async fn main(stack: Stack) -> Result<()>`", Span::call_site())
        }
        (None, Some(name)) => {
            let position = code(&format!(", {}, {}", name.span().line(), name.span().column()));
            let arguments = group(Delimiter::Brace, [name.clone().into(), position]);
            TokenStream::from_iter([code("::wardian::__program!"), arguments])
        }
    };
    item.extend([generated]);
    TokenStream::from_iter([code("#[cfg_attr(not(target_arch = \"wasm32\"), allow(dead_code))]"), item])
}

#[doc(hidden)]
#[proc_macro]
pub fn interpolate(input: TokenStream) -> TokenStream {
    interpolate::expand(input).unwrap_or_else(|(message, span)| error(&message, span))
}

#[proc_macro_derive(Schema, attributes(schema))]
pub fn schema(item: TokenStream) -> TokenStream {
    schema::expand(item).unwrap_or_else(|(message, span)| error(&message, span))
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident.to_string() == word)
}

/// The tokens inside the invisible group that `macro_rules` puts around a fragment, or else the token itself.
fn contents(token: &TokenTree) -> Vec<TokenTree> {
    match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => group.stream().into_iter().collect(),
        other => vec![other.clone()],
    }
}

fn code(source: &str) -> TokenStream {
    source.parse().expect("the macro's own code is well-formed")
}

fn group(delimiter: Delimiter, parts: impl IntoIterator<Item = TokenStream>) -> TokenStream {
    TokenTree::from(Group::new(delimiter, parts.into_iter().collect())).into()
}

fn error(message: &str, span: Span) -> TokenStream {
    let message = TokenTree::from(Literal::string(message)).into();
    let call = TokenStream::from_iter([code("::core::compile_error!"), group(Delimiter::Brace, [message])]);
    call.into_iter().map(|token| with_span(token, span)).collect()
}

fn with_span(mut token: TokenTree, span: Span) -> TokenTree {
    token.set_span(span);
    token
}
