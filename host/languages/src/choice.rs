//! Which language a project is in.

use wardian_project::{Evidence, Language, LanguageError, LanguageName, Project};

use crate::binary::Binary;
use crate::{DEFAULT, LANGUAGES};

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ChoiceError {
    #[error(
        "the project has a program in `{}` and one in `{}`; say which to run, with `runtime.options.language` in \
         Pulumi.yaml",
        .0.key(),
        .1.key()
    )]
    Doubt(LanguageName, LanguageName),
    #[error(
        "`runtime.options.{option}` in Pulumi.yaml is for `{}`, and the project's language is `{}`; remove the option",
        owner.key(),
        language.key()
    )]
    ForeignOption { option: String, owner: LanguageName, language: LanguageName },
}

impl From<ChoiceError> for LanguageError {
    fn from(error: ChoiceError) -> Self {
        Self::new(error)
    }
}

/// The language that the option `binary` or `language` names, or else the one that the project's files show.
pub fn language_of(project: &Project) -> Result<&'static dyn Language, ChoiceError> {
    let options = project.options();
    let named = LANGUAGES.into_iter().find(|language| Some(language.name()) == options.language);
    let language = match named {
        _ if Binary.recognises(project) == Evidence::Program => &Binary,
        Some(language) => language,
        None => language_from_files(project)?,
    };
    for option in options.of_language.keys() {
        if let Some(owner) = LanguageName::with_option(option)
            && owner != language.name()
        {
            return Err(ChoiceError::ForeignOption { option: option.clone(), owner, language: language.name() });
        }
    }
    Ok(language)
}

/// The language that the project would have without the option `language`.
pub fn language_from_files(project: &Project) -> Result<&'static dyn Language, ChoiceError> {
    let mut chosen = DEFAULT;
    let mut strongest = Evidence::None;
    for language in LANGUAGES {
        let evidence = language.recognises(project);
        if evidence == Evidence::Program && strongest == Evidence::Program {
            return Err(ChoiceError::Doubt(chosen.name(), language.name()));
        }
        if evidence > strongest {
            chosen = language;
            strongest = evidence;
        }
    }
    Ok(chosen)
}
