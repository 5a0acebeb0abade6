// Both kinds of URL, query strings and domain names, on random input.

const querystring = require("querystring");
const url = require("url");
const { pick, sample, show, text } = require("./fixtures/probe");

process.noDeprecation = true;

const SCHEMES = [
  "http://",
  "https://",
  "https://",
  "file://",
  "HTTP://",
  "s3://",
  "ws:",
  "mailto:",
  "postgres://",
  "",
  "//",
];
const HOSTS = [
  "a.example",
  "a.example",
  "B.example",
  "bücher.example",
  "xn--bcher-kva.example",
  "10.0.0.1",
  "0x7f.1",
  "[::1]",
  "a_b",
  "a.1",
  "localhost",
  "",
];
const PATH = [
  "/",
  "/",
  "/",
  "a",
  "b.c",
  ".",
  "..",
  "%2e",
  "%41",
  "%",
  " ",
  "é",
  "\\",
  "@",
  ":",
  "~",
  "^",
  "{",
  "'",
  "+",
  "=",
  "&",
  "?",
  "#",
];
const PARTS = [
  "href",
  "origin",
  "protocol",
  "username",
  "password",
  "host",
  "hostname",
  "port",
  "pathname",
  "search",
  "hash",
];

const address = () =>
  pick(SCHEMES) +
  pick(["", "", "", "u@", "u:p%40@"]) +
  pick(HOSTS) +
  pick(["", "", "", ":80", ":443", ":8080", ":"]) +
  pick(["", `/${text(PATH, 6)}`]);
const base = () =>
  `${pick(["http://a.example", "https://u:p@b.example:1", "file://"])}/${text(["a", "/", "b/", "?q", "#h"], 4)}`;
const query = () => text(["a", "b", "=", "=", "&", "&", "+", "%20", "%C3%A9", "%FF", "%", "?", "~", "*", "'", " "], 9);
const partsOf = (given) => PARTS.map((part) => given[part]);

sample(
  "URL",
  500,
  () => [address()],
  (given) => partsOf(new URL(given)),
);
sample(
  "plain URL",
  200,
  () => [`https://a.example${text(["/", "a", ".", "%2", "e", "?", "@", "~"], 7)}`],
  (given) => new URL(given).href,
);
sample(
  "URL with base",
  200,
  () => [text(PATH, 5), base()],
  (...args) => new URL(...args).href,
);
for (const part of PARTS.slice(2)) {
  const value = () => pick([pick(HOSTS), text(PATH, 3), "8080", "https", "a:81", ""]);
  sample(
    `set ${part}`,
    40,
    () => [base(), value()],
    (given, changed) => Object.assign(new URL(given), { [part]: changed }).href,
  );
}
sample(
  "URLSearchParams",
  150,
  () => [query()],
  (given) => [[...new URLSearchParams(given)], String(new URLSearchParams(given))],
);
sample(
  "querystring",
  200,
  () => [query()],
  (given) => [querystring.parse(given), querystring.stringify(querystring.parse(given))],
);
sample("parse", 400, () => [address(), pick([true, false]), pick([true, false])], url.parse);
sample("format", 100, () => [address()], url.format);
sample(
  "resolve",
  400,
  () => [pick([base(), text(["a", "/", "b/"], 4)]), pick([text(["a", "/", "../", ".", "?q", "#h"], 4), base()])],
  url.resolve,
);
sample(
  "pathToFileURL",
  150,
  () => [`/${text([...PATH, "\n", "[", "|", '"', "`", "<", ";", "$"], 6)}`],
  (path) => {
    const { href } = url.pathToFileURL(path);
    return [href, url.fileURLToPath(href)];
  },
);
sample(
  "domains",
  30,
  () => [pick(HOSTS)],
  (host) => [url.domainToASCII(host), url.domainToUnicode(host)],
);

show(
  () => {
    const given = new URL("https://a.example/?b=2&a=1&b=3#h");
    given.searchParams.append("c d", "é&");
    given.searchParams.set("b", "4");
    given.searchParams.sort();
    const before = given.href;
    given.search = "z";
    return [before, [...given.searchParams.keys()], given.searchParams.size, JSON.stringify(given)];
  },
  () =>
    [
      new URLSearchParams({ a: 1, b: [2, 3] }),
      new URLSearchParams(new Map([["a", "b"]])),
      new URLSearchParams(null),
    ].map(String),
  () => new URLSearchParams([["a"]]),
  () => new URLSearchParams().get(),
  () => [URL.canParse("a"), URL.canParse("a", "http://b"), URL.parse("a")],
  () =>
    url.format({
      protocol: "https",
      hostname: "::1",
      port: 1,
      pathname: "a?",
      query: { b: [1, 2] },
      hash: "h",
      auth: "u:p@",
    }),
  () => url.format(new URL("https://u:p@bücher.example/?q#h"), { auth: false, fragment: false, unicode: true }),
  () => url.format(1),
  () => url.parse("http://a.example:port/"),
  () => url.parse("git@github.example:owner/repo.git"),
  () => url.parse("git+ssh://git@github.example:owner/repo.git"),
  () => ["../c", "c?d", "?e", "#f", "./"].map((relative) => url.resolve("s3://bucket/a/b", relative)),
  () => url.urlToHttpOptions(new URL("https://u:p%40@[::1]:1/a?b")),
  () => url.fileURLToPath("http://a/"),
  () => url.fileURLToPath("file://a/b"),
  () => url.fileURLToPath("file:///a%2Fb"),
  () => url.fileURLToPathBuffer("file:///a%FF"),
  () => querystring.parse("a:1;b:2;c:3", ";", ":", { maxKeys: 2 }),
  () => querystring.stringify({ a: null, b: [], c: NaN, d: {}, e: 1n, "f g": [true, 1e21] }),
  () => require("punycode").toASCII("mañana.example"),
);
