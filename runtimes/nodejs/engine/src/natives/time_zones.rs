//! The offsets of time zones, from the IANA database.

use jiff::Timestamp;
use jiff::tz::TimeZoneDatabase;
use rquickjs::{Ctx, Function, Object, Result};

use super::functions;

pub fn group<'js>(ctx: &Ctx<'js>) -> Result<Object<'js>> {
    functions!(ctx, {
        "find" => find,
    })
}

/// Makes a function from a time to the zone's offset at that time, both in seconds. `None` if no zone has the name.
fn find<'js>(ctx: Ctx<'js>, name: String) -> Result<Option<Function<'js>>> {
    let Ok(zone) = TimeZoneDatabase::bundled().get(&name) else { return Ok(None) };
    let offset_at = move |seconds: f64| {
        let nearest = if seconds < 0.0 { Timestamp::MIN } else { Timestamp::MAX };
        zone.to_offset(Timestamp::from_second(seconds as i64).unwrap_or(nearest)).seconds()
    };
    Function::new(ctx, offset_at).map(Some)
}
