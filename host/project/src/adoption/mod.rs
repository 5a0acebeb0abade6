//! Changes the runtime in a project's file to `wasm`, and leaves every other byte as it is.

mod edits;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};
use wardian_atomic_file::Readers;

use crate::config::yaml::{self, Node};
use crate::input_file::InputError;
use crate::{LanguageName, OptionError, Options, ProjectFile};

/// The new contents of a project's file, not yet written.
pub struct Adoption {
    path: PathBuf,
    contents: Vec<u8>,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AdoptionError {
    #[error(
        "cannot change the runtime in {} without changing something else, such as a YAML alias of it; write {wanted} \
         there by hand",
        path.display()
    )]
    NoEdit { path: PathBuf, wanted: String },
    #[error("{0}. Pulumi's own runtime ignores that option and `wasm` does not, so remove or correct it first")]
    Option(OptionError),
    #[error("Pulumi's own runtime ignores `runtime.options.{0}` in Pulumi.yaml and `wasm` does not; remove it first")]
    WouldApply(&'static str),
    #[error(transparent)]
    Input(#[from] InputError),
}

impl Adoption {
    /// Plans the change for a file whose runtime is Pulumi's own for `language`.
    ///
    /// With `names_language` the option `language` is added too, for a project whose files do not show it.
    pub fn plan(file: &ProjectFile, language: LanguageName, names_language: bool) -> Result<Self, AdoptionError> {
        let path = file.path();
        let written = file.written_options();
        let options = Options::read(file.root(), &written, |_| None).map_err(AdoptionError::Option)?;
        if options.binary.is_some() {
            return Err(AdoptionError::WouldApply("binary"));
        }
        if options.language.is_some_and(|named| named != language) {
            return Err(AdoptionError::WouldApply("language"));
        }
        let adds_language = names_language && options.language.is_none();

        let bytes = fs::read(path).map_err(|error| InputError::new(path, format!("cannot read it: {error}")))?;
        let encoding = Encoding::of(&bytes);
        let text = encoding.decode(&bytes).ok_or_else(|| InputError::new(path, "it is neither UTF-8 nor UTF-16"))?;
        let is_json = path.extension().is_some_and(|extension| extension == "json");
        let Some(edited) = edit(&text, language.key(), adds_language, is_json) else {
            let mut wanted = "the runtime `wasm`".to_owned();
            if adds_language {
                wanted += &format!(" with the option `language: {}`", language.key());
            }
            return Err(AdoptionError::NoEdit { path: path.to_owned(), wanted });
        };
        Ok(Self { path: path.to_owned(), contents: encoding.encode(&edited) })
    }

    /// Replaces the file in one step. If it is a link, the file behind it is replaced.
    pub fn write(&self) -> Result<(), InputError> {
        let write = |path: &Path| wardian_atomic_file::write(&path.canonicalize()?, &self.contents, Readers::Usual);
        write(&self.path).map_err(|error| InputError::new(&self.path, format!("cannot write it: {error}")))
    }
}

/// YAML has too many spellings to edit by rule. So each likely edit is tried, and the first is taken whose result
/// parses to exactly the document that is wanted.
fn edit(text: &str, language: &str, adds_language: bool, is_json: bool) -> Option<String> {
    let mut wanted = parse(text)?;
    let runtime = wanted.get_mut("runtime")?;
    *(if runtime.is_object() { runtime.get_mut("name")? } else { runtime }) = "wasm".into();
    let (renamed, name) = edits::renamings(text, language).find(|(text, _)| parse(text).as_ref() == Some(&wanted))?;
    if !adds_language {
        return Some(renamed);
    }

    let runtime = wanted.get_mut("runtime")?;
    if !runtime.is_object() {
        *runtime = json!({"name": "wasm"});
    }
    let options = &mut runtime["options"];
    if !options.is_object() {
        *options = json!({});
    }
    options["language"] = language.into();
    edits::with_language(&renamed, name, language, is_json)
        .into_iter()
        .find(|text| parse(text).as_ref() == Some(&wanted))
}

fn parse(text: &str) -> Option<Json> {
    let text = text.trim_start_matches('\u{feff}');
    Some(yaml::parse::<Option<Node>>(text).ok()??.resolve(text))
}

/// A byte order mark stays in the decoded text, and so is written back.
#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    Utf16 { is_big_endian: bool },
}

impl Encoding {
    fn of(bytes: &[u8]) -> Self {
        match bytes {
            [0xff, 0xfe, ..] => Self::Utf16 { is_big_endian: false },
            [0xfe, 0xff, ..] => Self::Utf16 { is_big_endian: true },
            _ => Self::Utf8,
        }
    }

    fn decode(self, bytes: &[u8]) -> Option<String> {
        let Self::Utf16 { is_big_endian } = self else { return String::from_utf8(bytes.to_vec()).ok() };
        let (pairs, []) = bytes.as_chunks() else { return None };
        let from_bytes = if is_big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
        String::from_utf16(&Vec::from_iter(pairs.iter().copied().map(from_bytes))).ok()
    }

    fn encode(self, text: &str) -> Vec<u8> {
        let Self::Utf16 { is_big_endian } = self else { return text.into() };
        let to_bytes = if is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
        text.encode_utf16().flat_map(to_bytes).collect()
    }
}
