# case: {"environment": {"TZ": "Europe/Amsterdam"}}
import datetime
import time
import zoneinfo

from fixtures.probe import show

for moment in (1798761600, 1814400000, 1824943500, 1824947100):
    local = datetime.datetime.fromtimestamp(moment)
    show(
        "local", lambda: (local, local.timestamp(), local.astimezone().isoformat(), datetime.date.fromtimestamp(moment))
    )
    show("time", lambda: (tuple(time.localtime(moment)), time.mktime(time.localtime(moment)), time.ctime(moment)))
    for is_dst in (0, 1):
        show("stated", lambda: time.mktime((*time.localtime(moment)[:8], is_dst)))
    show("format", lambda: time.strftime("%a %b %e %H:%M %Z %z", time.localtime(moment)))
    show("elsewhere", lambda: str(local.astimezone(zoneinfo.ZoneInfo("Asia/Kolkata"))))
show("zone", lambda: (time.tzname, time.timezone, time.altzone))
show("now", lambda: abs(datetime.datetime.now().timestamp() - time.time()) < 600)
show("parsed", lambda: datetime.datetime.strptime("2027-07-01 12:00", "%Y-%m-%d %H:%M").timestamp())
