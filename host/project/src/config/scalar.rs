//! What an unquoted scalar means to Pulumi, which follows YAML 1.1 in numbers and dates and YAML 1.2 in the rest.

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Timelike};
use serde_json::{Number, Value as Json};

pub(super) fn resolve(written: &str) -> Json {
    match written {
        "" | "~" | "null" | "Null" | "NULL" => Json::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ => match number(written) {
            Some(number) => Json::Number(number),
            None => Json::String(timestamp(written).unwrap_or_else(|| written.to_owned())),
        },
    }
}

/// Whether Pulumi rewrites a scalar that its author probably meant as text, such as the account `012345678901` or the
/// day `2024-01-02`.
pub(super) fn is_rewritten(written: &str) -> bool {
    let has_leading_zero = written.len() > 1 && written.starts_with('0') && is_all_digits(written);
    has_leading_zero || timestamp(written).is_some()
}

fn is_all_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn number(written: &str) -> Option<Number> {
    if written.starts_with('_') {
        return None;
    }
    let text = written.replace('_', "");
    if let Some(integer) = integer(&text) {
        return Some(integer);
    }
    let is_decimal = text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
    if !is_decimal {
        return None;
    }
    Number::from_f64(text.parse().ok()?)
}

fn integer(text: &str) -> Option<Number> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text).to_ascii_lowercase();
    let (radix, digits) = match unsigned.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ if unsigned.starts_with('0') => (8, &*unsigned),
        _ => (10, &*unsigned),
    };
    if digits.starts_with('+') {
        return None;
    }
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok()?);
    Number::from_i128(if text.starts_with('-') { -magnitude } else { magnitude })
}

/// A date or a time, as Go prints it.
fn timestamp(written: &str) -> Option<String> {
    let (year, _) = written.split_once('-')?;
    if year.len() != 4 || !is_all_digits(year) {
        return None;
    }
    let time = parse_time(written)?;
    let fraction = format!(".{:09}", time.nanosecond());
    let offset = time.format("%z").to_string();
    let zone = if offset == "+0000" { "UTC" } else { &offset };
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    Some(format!("{}{fraction} {offset} {zone}", time.format("%Y-%m-%d %H:%M:%S")))
}

/// A time with no zone is in UTC, and a date alone means its midnight.
fn parse_time(written: &str) -> Option<DateTime<FixedOffset>> {
    let zoned = written.replace('t', "T").replace('Z', "+00:00");
    if let Ok(time) = DateTime::parse_from_str(&zoned, "%Y-%m-%dT%H:%M:%S%.f%:z") {
        return Some(time);
    }
    if let Ok(time) = NaiveDateTime::parse_from_str(written, "%Y-%m-%d %H:%M:%S%.f") {
        return Some(time.and_utc().into());
    }
    let date = NaiveDate::parse_from_str(written, "%Y-%m-%d").ok()?;
    Some(date.and_time(NaiveTime::MIN).and_utc().into())
}
