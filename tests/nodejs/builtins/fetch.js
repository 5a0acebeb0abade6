// `fetch` and its classes, and the client of `http`, against the echo server.

const http = require("http");
const { Readable } = require("stream");
const { show, showEach } = require("./fixtures/probe");

const url = process.env.ECHO_URL.replace(/\/$/, "");

const sorted = (headers) => Object.entries(headers).sort();

/** What the server saw. */
async function echo(path, init) {
  const response = await fetch(url + path, init);
  const seen = await response.json();
  return [response.redirected, response.url, seen.method, seen.url, seen.body, sorted(seen.headers)];
}

const headers = new Headers([
  ["B", " 1 "],
  ["a", "2"],
  ["b", "3"],
  ["Set-Cookie", "x"],
  ["set-cookie", "y"],
]);
show(
  () => [
    [...headers],
    [...headers.keys()],
    headers.get("B"),
    headers.get("none"),
    headers.getSetCookie(),
    `${headers}`,
  ],
  () => (headers.set("b", 4), headers.delete("a"), Object.fromEntries(new Headers(headers))),
  () => new Headers({ "a b": "c" }),
  () => headers.append("a", "b\nc"),
  () => new Request("/relative"),
  () => new Request(url, { body: "x" }),
  () =>
    [new Request(`${url}/a b`, { method: "post", body: "x" }).clone()].map((r) => [
      r.url,
      r.method,
      [...r.headers],
      r.redirect,
      r.mode,
    ]),
  () =>
    [Response.json({}, { status: 201 }), Response.error(), Response.redirect(url, 307), new Response()].map((r) => [
      r.status,
      r.ok,
      r.type,
      [...r.headers],
      r.body === null,
    ]),
  () => new Response("", { status: 204 }),
  () => new Response("", { status: 99 }),
);

const get = (...args) =>
  new Promise((resolve, reject) => {
    const request = http.request(...args.slice(0, 2), async (response) =>
      resolve([response, `${Buffer.concat(await response.toArray())}`]),
    );
    request.on("error", reject).end(args[2]);
  });

/** A header that is not ASCII, as it came back and as the server got it. */
const headerBytes = (headers, send) =>
  new Promise((resolve) => {
    const options = { method: "PUT", headers: { ...headers, "x-text": "é" } };
    const received = async (response) => resolve([response.headers["x-text"], `${await response.toArray()}`]);
    send(http.request(`${url}/header`, options, received));
  });

/** The host adds these two where a request lacks them. */
const given = { accept: "text/plain", "user-agent": "test" };

showEach({
  get: () => echo("/a?b=c#d"),
  post: () => echo("/", { method: "POST", body: "é", headers: { "X-One": "1", "User-Agent": "mine" } }),
  "empty post": () => echo("/", { method: "POST" }),
  parameters: () => echo("/", { method: "PUT", body: new URLSearchParams({ a: "b c" }) }),
  blob: () => echo("/", { method: "PUT", body: new Blob(["b"], { type: "a/b" }) }),
  form: async () => {
    const form = new FormData();
    form.append("a", "1\n2");
    form.append('"b', new Blob(["x"]), "x.bin");
    form.set("c", 3);
    return (await echo("/", { method: "POST", body: form }))[4].replace(/-{4,}[\w-]+/g, "boundary");
  },
  bytes: async () => (await fetch(`${url}/body`, { method: "POST", body: Uint8Array.of(0, 255) })).bytes(),
  stream: async () =>
    (await fetch(`${url}/body`, { method: "POST", body: Readable.from(["a", "b"]), duplex: "half" })).text(),
  "redirect that drops the body": () => echo("/redirect/302/next", { method: "POST", body: "x" }),
  "redirect that keeps it": () => echo("/redirect/307/next", { method: "POST", body: "x" }),
  "manual redirect": () =>
    fetch(`${url}/redirect/301/next`, { redirect: "manual" }).then((r) => [r.status, r.headers.get("location")]),
  "refused redirect": () =>
    fetch(`${url}/redirect/301/next`, { redirect: "error" }).catch((e) => [e.message, e.cause.message]),
  status: () => fetch(`${url}/status/404`).then((r) => [r.status, r.statusText, r.ok, r.type]),
  head: () => fetch(url, { method: "HEAD" }).then((r) => r.body),
  repeated: () => fetch(`${url}/repeated`).then((r) => [r.headers.getSetCookie(), r.headers.get("x-twice")]),
  "a header's bytes": async () => {
    const response = await fetch(`${url}/header`, { headers: { "x-text": "é \xc3\xa0" } });
    return [response.headers.get("x-text"), await response.text()];
  },
  "redirect to a name in UTF-8": () => echo("/redirect/302/caf%C3%A9"),
  "read twice": async () => {
    const response = await fetch(`${url}/body`, { method: "POST", body: "once" });
    const copy = response.clone();
    return [
      await response.text(),
      response.bodyUsed,
      await response.text().catch((e) => e.message),
      `${Buffer.concat(await Array.fromAsync(copy.body))}`,
      copy.bodyUsed,
    ];
  },
  aborted: () => fetch(url, { signal: AbortSignal.abort() }).catch((e) => e.name),
  data: () => fetch("data:text/x;base64,aGk=").then(async (r) => [r.headers.get("content-type"), await r.text()]),
  scheme: () => fetch("nothing://x").catch((e) => [e.message, e.cause.message]),
  "http.request": async () => {
    const [response, body] = await get(
      `${url}/a?b`,
      { method: "put", auth: "a:b", headers: { ...given, "X-List": "1" } },
      "sent",
    );
    const seen = JSON.parse(body);
    return [
      response.statusCode,
      response.statusMessage,
      response.complete,
      seen.method,
      seen.url,
      seen.body,
      sorted(seen.headers),
    ];
  },
  "http's headers": () =>
    get(`${url}/repeated`, {}).then(([{ headers }]) => [headers["set-cookie"], headers["x-twice"]]),
  "http's header's bytes": () =>
    Promise.all([
      headerBytes({}, (request) => request.end()),
      headerBytes({}, (request) => request.end("a")),
      headerBytes({}, (request) => request.end("a", "latin1")),
      headerBytes({}, (request) => request.end(Buffer.from("a"))),
      headerBytes({}, (request) => (request.write("a"), request.end("b"))),
      headerBytes({ "content-length": 1 }, (request) => (request.write("a"), request.end())),
    ]),
  "http's redirect": () =>
    get(`${url}/redirect/302/next`, { agent: new http.Agent() }).then(([r]) => [r.statusCode, r.headers.location]),
  "http's protocol": () => get("https://localhost", {}),
  "http's header name": () => get(url, { headers: { "a b": "c" } }),
  "http.ClientRequest": () =>
    new Promise((resolve) => {
      const request = new http.ClientRequest(url, (response) =>
        resolve([response.resume().statusCode, request instanceof http.ClientRequest]),
      );
      request.end();
    }),
  "http.get": () =>
    new Promise((resolve) => {
      const seen = [];
      const request = http.get(new URL(url), (response) => response.on("end", () => seen.push("end")).resume());
      ["socket", "finish", "response"].forEach((name) => request.on(name, () => seen.push(name)));
      request.on("close", () => resolve(seen));
    }),
});
