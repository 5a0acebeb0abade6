// case: {"environment": {"TZ": "Europe/Berlin", "LANG": "sv_SE.UTF-8"}}
// The machine's time zone and locale, and a zone that the program sets.

const { below, pick, sample, show } = require("./fixtures/probe");

const FIELDS = ["FullYear", "Month", "Date", "Hours", "Minutes", "Seconds", "Milliseconds"];

// The zone's name at the end is the one part that differs.
const withoutName = (text) => text.replace(/ \(.*/, "");

function describe(date) {
  return [
    date.getTime(),
    ...[...FIELDS, "Day", "Year"].map((field) => date[`get${field}`]()),
    date.getTimezoneOffset(),
    date.toDateString(),
    withoutName(date.toTimeString()),
    withoutName(String(date)),
    date.toLocaleString("en-US"),
    Date.parse(date),
  ];
}

function compare() {
  console.log(Intl.DateTimeFormat().resolvedOptions().timeZone);
  sample(
    "time",
    20,
    () => [below(2e9) * 1000],
    (time) => describe(new Date(time)),
  );
  // These are the days on which the zones below change their clocks.
  const day = () =>
    pick([
      [2024, 2, 10],
      [2024, 2, 31],
      [2024, 3, 7],
      [2024, 9, 6],
      [2024, 9, 27],
      [2024, 10, 3],
    ]);
  sample(
    "fields",
    80,
    () => [...day(), below(4), pick([0, 15, 45])],
    (...fields) => describe(new Date(...fields)),
  );
  sample(
    "set",
    40,
    () => [pick([NaN, 1711846800000, 1730611800000]), pick([...FIELDS, "Year"]), below(30) - 3],
    (time, field, value) => new Date(time)[`set${field}`](value),
  );
  const texts = [
    "2024-03-31",
    "2024-03-31T02:30",
    "2024-07-01T12:00Z",
    "2024-07-01 12:00",
    "July 4 2024",
    "1/2/2024 EST",
  ];
  console.log(texts.map(Date.parse).join());
}

compare();
for (const zone of ["America/New_York", "Australia/Lord_Howe", "Asia/Seoul", "UTC"]) {
  process.env.TZ = zone;
  compare();
}

show(
  () => describe(new Date(NaN)),
  () => new Date(0).toLocaleString("en-US", { timeZone: "Pacific/Auckland" }),
  () => Intl.DateTimeFormat().resolvedOptions().locale,
  () => ["z", "ä", "a"].sort((left, right) => left.localeCompare(right)),
  () => (1234.5).toLocaleString("en-GB"),
);
