//! What an unquoted scalar means to Pulumi, which follows YAML 1.1 in numbers and dates and YAML 1.2 in the rest.

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Timelike};
use serde_json::{Number, Value as Json};

pub(super) fn resolve(written: &str) -> Json {
    match written {
        "" | "~" | "null" | "Null" | "NULL" => Json::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ => number(written).map(Json::Number).unwrap_or_else(|| timestamp(written).unwrap_or(written.into()).into()),
    }
}

/// Whether its writer is likely to have meant the text, as of the account `012345678901` or the day `2024-01-02`.
pub(super) fn is_surprising(written: &str) -> bool {
    let has_leading_zero =
        written.len() > 1 && written.starts_with('0') && written.bytes().all(|it| it.is_ascii_digit());
    has_leading_zero || timestamp(written).is_some()
}

fn number(written: &str) -> Option<Number> {
    if written.starts_with('_') {
        return None;
    }
    let text = written.replace('_', "");
    let is_decimal = text.bytes().all(|it| it.is_ascii_digit() || b"+-.eE".contains(&it));
    integer(&text).or_else(|| Number::from_f64(text.parse().ok().filter(|_| is_decimal)?))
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
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?);
    Number::from_i128(if text.starts_with('-') { -magnitude } else { magnitude })
}

/// A date or a time, as Go prints it.
fn timestamp(written: &str) -> Option<String> {
    let (year, _) = written.split_once('-')?;
    if year.len() != 4 || !year.bytes().all(|it| it.is_ascii_digit()) {
        return None;
    }
    let zoned = written.replace('t', "T").replace('Z', "+00:00");
    let time: DateTime<FixedOffset> = DateTime::parse_from_str(&zoned, "%Y-%m-%dT%H:%M:%S%.f%:z")
        .or_else(|_| NaiveDateTime::parse_from_str(written, "%Y-%m-%d %H:%M:%S%.f").map(|it| it.and_utc().into()))
        .or_else(|_| {
            NaiveDate::parse_from_str(written, "%Y-%m-%d").map(|it| it.and_time(NaiveTime::MIN).and_utc().into())
        })
        .ok()?;
    let fraction = format!(".{:09}", time.nanosecond());
    let offset = time.format("%z").to_string();
    let zone = if offset == "+0000" { "UTC" } else { &offset };
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    Some(format!("{}{fraction} {offset} {zone}", time.format("%Y-%m-%d %H:%M:%S")))
}
