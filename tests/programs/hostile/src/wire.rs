//! Sends the engine's own messages, as bytes that the test has made.

use self::wardian::pulumi::types::{Origin, Site};
use self::wardian::pulumi::wire;
use crate::ECHO;

wit_bindgen::generate!({
    path: "../../../wit",
    inline: "package hostile:wire; world raw { import wardian:pulumi/wire@0.1.1; }",
    generate_all,
});

/// `words` are pairs of a method and a request in hexadecimal. A method that ends in `+` comes with a new draft, and one
/// that ends in `*` is called until the host stops the guest.
pub fn run(words: &[&str]) -> String {
    let origin = Origin { site: Site { file: file!().into(), line: line!(), column: 1 }, owner: 0, call: None };
    for pair in words.chunks(2) {
        let digits = pair[1].trim_start_matches("0x").as_bytes().chunks(2);
        let request = Vec::from_iter(digits.map(|byte| u8::from_str_radix(str::from_utf8(byte).unwrap(), 16).unwrap()));
        let method = pair[0].trim_end_matches(['+', '*']);
        loop {
            let draft = if pair[0].contains('+') { Some(wire::declare(ECHO, "made", &origin)) } else { None };
            match method {
                "log" => wire::log(&request),
                _ => _ = wire::send(method, &request, draft, &origin),
            }
            if !pair[0].ends_with('*') {
                break;
            }
        }
    }
    String::new()
}
