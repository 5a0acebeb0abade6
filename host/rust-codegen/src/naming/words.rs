//! Spells any text as a Rust identifier. `docs/providers.md` states these rules, and programs rely on them.

use std::collections::HashSet;

/// Names become file names, which hold 255 bytes, and rustdoc adds to them.
const LONGEST: usize = 180;

const KEYWORDS: &[&str] = &[
    "Self", "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "crate", "do", "dyn",
    "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let", "loop", "macro",
    "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return", "self", "static", "struct", "super",
    "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use", "virtual", "where", "while", "yield",
];

/// A name as words of lower-case ASCII letters and digits. There is at least one.
#[derive(Debug, Clone)]
pub struct Words(Vec<String>);

impl Words {
    pub fn of(name: &str) -> Self {
        let characters: Vec<char> = name.chars().collect();
        let spells_symbols = !characters.iter().any(|it| it.is_alphanumeric());
        let mut words = Vec::new();
        let mut word = String::new();
        for (index, &character) in characters.iter().enumerate() {
            let is_boundary = !character.is_ascii_alphanumeric() || starts_word(&characters, index);
            if is_boundary && !word.is_empty() {
                words.push(std::mem::take(&mut word));
            }
            if character.is_ascii_alphanumeric() {
                word.push(character.to_ascii_lowercase());
            } else if spells_symbols || character.is_alphanumeric() {
                words.push(symbol(character).map_or_else(|| format!("u{:04x}", u32::from(character)), Into::into));
            }
        }
        if !word.is_empty() {
            words.push(word);
        }
        if words.is_empty() {
            words.push("empty".into());
        }

        if words.iter().map(|word| word.len() + 1).sum::<usize>() > LONGEST {
            let start = words.join("_")[..LONGEST - 10].to_owned();
            words = start.split('_').filter(|word| !word.is_empty()).map(Into::into).collect();
            words.push(format!("h{:08x}", fnv(name)));
        }
        Self(words)
    }

    pub fn with(&self, word: &str) -> Self {
        Self(self.0.iter().cloned().chain([word.into()]).collect())
    }

    /// As in `pod_ips`.
    pub fn snake(&self, reserved: &[&str]) -> String {
        escaped(self.0.join("_"), reserved)
    }

    /// As in `PodIps`.
    pub fn pascal(&self, reserved: &[&str]) -> String {
        let mut name = String::new();
        for word in &self.0 {
            let is_digit = |character: char| character.is_ascii_digit();
            if name.ends_with(is_digit) && word.starts_with(is_digit) {
                name.push('_');
            }
            name += &word[..1].to_ascii_uppercase();
            name += &word[1..];
        }
        escaped(name, reserved)
    }

    /// These words alone, and then with 2, 3 and so on appended.
    pub fn numbered(self) -> impl Iterator<Item = Words> {
        (1..).map(move |number: u64| if number == 1 { self.clone() } else { self.with(&number.to_string()) })
    }
}

/// Whether a capital starts a word. The last of a run of capitals does, as in `HTTPServer`, but not in `IPs` or `IPv6`.
fn starts_word(name: &[char], index: usize) -> bool {
    if index == 0 || !name[index].is_ascii_uppercase() {
        return false;
    }
    if !name[index - 1].is_ascii_uppercase() {
        return true;
    }
    match name[index + 1..] {
        ['s'] => false,
        ['s', next, ..] => next.is_ascii_lowercase(),
        ['v', '0'..='9', ..] => false,
        [next, ..] => next.is_ascii_lowercase(),
        [] => false,
    }
}

fn symbol(character: char) -> Option<&'static str> {
    const NAMES: &[(char, &str)] = &[
        ('*', "star"),
        ('+', "plus"),
        ('-', "minus"),
        ('/', "slash"),
        ('.', "dot"),
        ('=', "equal"),
        ('<', "less"),
        ('>', "greater"),
        ('!', "not"),
        ('_', "underscore"),
    ];
    NAMES.iter().find(|(symbol, _)| *symbol == character).map(|(_, name)| *name)
}

fn escaped(name: String, reserved: &[&str]) -> String {
    if name.starts_with(|first: char| first.is_ascii_digit()) {
        format!("_{name}")
    } else if KEYWORDS.binary_search(&name.as_str()).is_ok() || reserved.contains(&name.as_str()) {
        name + "_"
    } else {
        name
    }
}

/// FNV-1a, because the standard library's hashes may change between releases.
fn fnv(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// A sort key. Among names with the same Rust spelling, the name that sorts first keeps the spelling.
pub(crate) fn precedence(name: &str) -> (bool, &str) {
    (!name.chars().all(|it| it.is_ascii_alphanumeric()), name)
}

/// Spells names that share a scope so that they all differ, and returns them in the order given.
pub fn distinct(names: &[&str], spell: impl Fn(&Words) -> String) -> Vec<String> {
    let mut order: Vec<_> = (0..names.len()).collect();
    order.sort_by_cached_key(|index| precedence(names[*index]));
    let mut taken = HashSet::new();
    let mut spelled = vec![String::new(); names.len()];
    // Names that need a number are spelled last, so that a numbered name never takes another name's own spelling.
    order.retain(|&index| {
        spelled[index] = spell(&Words::of(names[index]));
        !taken.insert(spelled[index].clone())
    });
    for index in order {
        let mut candidates = Words::of(names[index]).numbered().map(|words| spell(&words));
        spelled[index] = candidates.find(|name| taken.insert(name.clone())).unwrap_or_default();
    }
    spelled
}
