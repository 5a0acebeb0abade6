//! PCL: a program becomes well-formed Rust, always the same, or else gets errors that point into it.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use wardian_rust_codegen::Package;
use wardian_rust_convert::{Diagnostic, Loader, PackageRequest, Source};

static FARM: LazyLock<Package> =
    LazyLock::new(|| Package::parse(include_str!("../../../host/rust-convert/tests/fixtures/farm.json")).unwrap());

/// Each component of the program has this text. Its own components have none, or they would multiply.
struct Components<'a>(&'a str);

impl Loader for Components<'_> {
    fn package(&mut self, request: &PackageRequest) -> Result<Package, String> {
        if request.name == "farm" { Ok(FARM.clone()) } else { Err("no plugin has that name".into()) }
    }

    fn folder(&mut self, path: &str) -> Result<Vec<Source>, String> {
        let text = if path.contains('/') || path.is_empty() { "" } else { self.0 };
        Ok(vec![Source { path: format!("{path}/component.pp"), text: text.into() }])
    }
}

fuzz_target!(|text: &str| {
    let (main, component) = text.split_once('\x0c').unwrap_or((text, ""));
    let convert =
        if text.len().is_multiple_of(4) { wardian_rust_convert::program } else { wardian_rust_convert::project };
    let sources = [Source { path: "main.pp".into(), text: main.into() }];
    let attempt = || convert(&sources, &mut Components(component)).map(|it| (it.files, it.warnings));
    let diagnostics = match attempt() {
        Ok((files, warnings)) => {
            assert!(attempt().is_ok_and(|again| again.0 == files), "a second try gives something else");
            wardian_fuzz::rust::check_paths(files.keys());
            files.values().for_each(|code| wardian_fuzz::rust::check_code(code));
            warnings
        }
        Err(errors) => Some(errors).filter(|errors| !errors.is_empty()).expect("a failure has an error"),
    };
    for diagnostic @ Diagnostic { message, file, start, end } in &diagnostics {
        let text = if file == "main.pp" { main } else { component };
        assert!(!message.is_empty() && !message.contains(char::is_control), "{diagnostic:?}");
        assert!(text.get(start.byte..end.byte).is_some(), "{diagnostic:?}");
        assert_eq!(start.line, text[..start.byte].matches('\n').count() + 1, "{diagnostic:?}");
    }
});

// One wrong byte fails a whole program, so most changes move whole words, values and lines instead.
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    match str::from_utf8(&data[..size]).ok().and_then(|text| splice(text, seed as usize)) {
        Some(text) if text.len() <= max_size => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        _ => fuzzer_mutate(data, size, max_size),
    }
});

fn splice(text: &str, seed: usize) -> Option<String> {
    let words = Vec::from_iter(text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()));
    let values = Vec::from_iter(text.lines().filter_map(|line| Some(line.split_once("= ")?.1.trim_end_matches(" }"))));
    let lines = Vec::from_iter(text.split_inclusive('\n'));
    let (places, donors): (&[&str], &[&str]) = match seed % 8 {
        0 | 1 => (&words, &words),
        2 => (&words, &values),
        3 => (&values, &values),
        4 => (&lines, &[""]),
        5 => (&lines, &lines),
        _ => return None,
    };
    let (place, donor) =
        (places[(seed >> 3).checked_rem(places.len())?], donors[(seed >> 17).checked_rem(donors.len())?]);
    let start = place.as_ptr().addr() - text.as_ptr().addr();
    Some([&text[..start], donor, &text[start + place.len()..]].concat())
}
