//! A program's text and numbers as Rust. Whatever the text is, it stays one literal or one comment.

/// A string literal. Text of several whole lines, such as a heredoc, keeps its line breaks.
pub fn text(text: &str) -> String {
    format!("\"{}\"", escaped(text, has_lines(text)))
}

/// A format string, from the text around its holes and what goes between the braces of each.
pub fn format(texts: &[String], holes: &[&str]) -> String {
    let mut literal = String::from('"');
    let keeps_lines = has_lines(&texts.concat());
    for (index, text) in texts.iter().enumerate() {
        literal += &escaped(&text.replace('{', "{{").replace('}', "}}"), keeps_lines);
        if let Some(hole) = holes.get(index) {
            literal += &format!("{{{hole}}}");
        }
    }
    literal + "\""
}

fn has_lines(text: &str) -> bool {
    text.strip_suffix('\n').is_some_and(|rest| rest.contains('\n'))
}

fn escaped(text: &str, keeps_lines: bool) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '\'' => escaped.push(character),
            '\n' if keeps_lines => escaped.push(character),
            _ => escaped.extend(character.escape_debug()),
        }
    }
    escaped
}

/// The lines of a comment. Control characters, and characters that change the direction of text, are escaped.
pub fn comment(text: &str) -> Vec<String> {
    let line = |line: &str| format!("// {}", printable(&line.replace('\t', "    "))).trim_end().to_owned();
    text.split('\n').map(|it| line(it.trim_end())).collect()
}

/// Text on one line, with nothing in it that a terminal or a compiler would act on.
pub fn printable(text: &str) -> String {
    let mut printable = String::new();
    for character in text.chars() {
        if character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            printable.extend(character.escape_default());
        } else {
            printable.push(character);
        }
    }
    printable
}

/// A literal without a suffix may be taken for an `i32`.
pub fn integer(number: f64) -> String {
    let whole = number as i64;
    format!("{whole}{}", if i32::try_from(whole).is_ok() { "" } else { "_i64" })
}

pub fn float(number: f64) -> String {
    format!("{number:?}")
}
