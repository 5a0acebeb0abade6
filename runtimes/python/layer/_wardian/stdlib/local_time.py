"""The machine's time zone. WASI's C library knows only UTC, so a local date would be wrong in silence."""

import datetime
import gc
import io
import os
import struct
import sys
import time
from typing import Any

from wit_world.imports import code

from ..core import host
from ..modules import hooks

_UTC_NAMES = ("", "UTC", "Etc/UTC", "UTC0", "Etc/Universal", "Universal", "Zulu")


def install() -> None:
    hooks.after_import("zoneinfo", lambda zoneinfo: zoneinfo.reset_tzpath(host.setting_list("time-zones")))
    name = os.environ.get("TZ", host.setting("time-zone")).removeprefix(":")
    if name == "/etc/localtime":
        name = host.setting("time-zone")
    if name not in _UTC_NAMES and (zone := _zone_named(name)) is not None:
        _patch_time(zone)
        _patch_datetime(zone)


def _zone_named(name: str) -> datetime.tzinfo | None:
    """`None` for a name that means nothing, which the C library takes for UTC."""
    import zoneinfo

    files = (code.read(os.path.join(folder, name)) for folder in host.setting_list("time-zones"))
    # A POSIX rule such as `JST-9` is what a zone's file has as its footer, after its transitions.
    no_transitions = b"TZif2" + bytes(15) + struct.pack(">6l", 0, 0, 0, 0, 1, 1) + bytes(7)
    content = next(filter(None, files), None) or no_transitions * 2 + f"\n{name}\n".encode()
    try:
        return zoneinfo.ZoneInfo.from_file(io.BytesIO(content))
    except ValueError:
        return None


def _dst_correction(local: datetime.datetime, is_dst: int) -> datetime.timedelta:
    """The C library takes `tm_isdst` at its word, even on a date when the zone is on its other time."""
    saving = local.dst()
    if is_dst == 0 and saving:
        return saving
    if is_dst > 0 and not saving:
        january = local.replace(month=1, day=1)
        july = local.replace(month=7, day=1)
        return -(january.dst() or july.dst() or datetime.timedelta(hours=1))
    return datetime.timedelta()


def _patch_time(zone: datetime.tzinfo) -> None:
    from_timestamp = datetime.datetime.fromtimestamp
    strftime = time.strftime
    asctime = time.asctime

    def localtime(seconds: float | None = None) -> time.struct_time:
        local = from_timestamp((time.time() if seconds is None else seconds) // 1, zone)
        offset = int((local.utcoffset() or datetime.timedelta()).total_seconds())
        return time.struct_time((*local.timetuple(), local.tzname(), offset))

    def mktime(fields: Any) -> float:
        year, month, day, hour, minute, second, _, _, is_dst = fields
        start = datetime.datetime(year + (month - 1) // 12, (month - 1) % 12 + 1, 1, tzinfo=zone)
        local = start + datetime.timedelta(day - 1, hours=hour, minutes=minute, seconds=second)
        local = local.replace(fold=int(is_dst == 0))
        return local.timestamp() + _dst_correction(local, is_dst).total_seconds()

    def format_time(pattern: str, fields: Any = None) -> str:
        fields = localtime() if fields is None else fields
        if getattr(fields, "tm_zone", None):
            pattern = "%%".join(part.replace("%Z", fields.tm_zone) for part in pattern.split("%%"))
        return strftime(pattern, fields)

    year = time.gmtime().tm_year
    winter, summer = sorted(
        (localtime(mktime((year, month, 1, 0, 0, 0, 0, 0, -1))) for month in (1, 7)), key=lambda it: it.tm_gmtoff
    )
    vars(time).update(
        localtime=localtime,
        mktime=mktime,
        strftime=format_time,
        asctime=lambda fields=None: asctime(localtime() if fields is None else fields),
        ctime=lambda seconds=None: asctime(localtime(seconds)),
        timezone=-winter.tm_gmtoff,
        altzone=-summer.tm_gmtoff,
        daylight=int(winter.tm_gmtoff != summer.tm_gmtoff),
        tzname=(winter.tm_zone, summer.tm_zone),
    )


def _patch_datetime(zone: datetime.tzinfo) -> None:
    """The classes keep their identity, since native code such as pydantic's makes and checks their instances."""
    own = vars(datetime.datetime)
    from_timestamp = own["fromtimestamp"]
    timestamp = own["timestamp"]
    astimezone = own["astimezone"]

    def aware(moment: datetime.datetime) -> datetime.datetime:
        return moment.replace(tzinfo=zone) if moment.utcoffset() is None else moment

    def fromtimestamp(cls: type, timestamp: float, tz: datetime.tzinfo | None = None) -> Any:
        return from_timestamp(cls, timestamp, tz or zone).replace(tzinfo=tz)

    def to_zone(self: datetime.datetime, tz: datetime.tzinfo | None = None) -> Any:
        if tz is None:
            local = astimezone(aware(self), zone)
            tz = datetime.timezone(local.utcoffset(), local.tzname())
        return astimezone(aware(self), tz)

    _set_methods(
        datetime.datetime,
        fromtimestamp=classmethod(fromtimestamp),
        now=classmethod(lambda cls, tz=None: fromtimestamp(cls, time.time(), tz)),
        timestamp=lambda self: timestamp(aware(self)),
        astimezone=to_zone,
    )
    _set_methods(
        datetime.date,
        fromtimestamp=classmethod(lambda cls, timestamp: cls(*time.localtime(timestamp)[:3])),
        today=classmethod(lambda cls: cls.fromtimestamp(time.time())),
    )


def _set_methods(cls: type, **methods: object) -> None:
    """A built-in class refuses `setattr`, so this reaches the dictionary behind its proxy."""
    (entries,) = gc.get_referents(vars(cls))
    entries.update(methods)
    sys._clear_internal_caches()
