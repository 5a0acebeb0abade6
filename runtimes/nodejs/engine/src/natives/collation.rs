//! The order of strings in a locale, from the same CLDR data that Node.js has.

use icu_collator::options::{AlternateHandling, CaseLevel, CollatorOptions, Strength};
use icu_collator::{Collator, CollatorPreferences};
use icu_locale_core::Locale;
use rquickjs::{Ctx, Exception, Function, Object, Result};

use super::bytes::code_units;
use super::functions;

pub fn group<'js>(ctx: &Ctx<'js>) -> Result<Object<'js>> {
    functions!(ctx, {
        "comparer" => comparer,
    })
}

/// Makes a function that compares two strings. The locale's keys `kn` and `kf` carry `numeric` and `caseFirst`.
fn comparer<'js>(
    ctx: Ctx<'js>,
    locale: String,
    sensitivity: String,
    ignores_punctuation: bool,
) -> Result<Function<'js>> {
    let refusal = || Exception::throw_range(&ctx, "Incorrect locale information provided");
    let locale = Locale::try_from_str(&locale).map_err(|_| refusal())?;

    let mut options = CollatorOptions::default();
    options.strength = Some(match sensitivity.as_str() {
        "base" | "case" => Strength::Primary,
        "accent" => Strength::Secondary,
        _ => Strength::Tertiary,
    });
    if sensitivity == "case" {
        options.case_level = Some(CaseLevel::On);
    }
    if ignores_punctuation {
        options.alternate_handling = Some(AlternateHandling::Shifted);
    }

    let collator = Collator::try_new(CollatorPreferences::from(&locale), options).map_err(|_| refusal())?;
    Function::new(ctx.clone(), move |left: rquickjs::String<'js>, right: rquickjs::String<'js>| -> Result<i32> {
        Ok(collator.compare_utf16(&code_units(&left)?, &code_units(&right)?) as i32)
    })
}
