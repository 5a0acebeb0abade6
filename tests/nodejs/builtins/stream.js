// Streams: their results, their errors and the order of their events.

const stream = require("stream");
const consumers = require("stream/consumers");
const { finished, pipeline } = require("stream/promises");
const { showEach } = require("./fixtures/probe");

const { Duplex, PassThrough, Readable, Transform, Writable } = stream;

function logged(log, name, source) {
  const { emit } = source;
  source.emit = (event, ...args) => {
    log.push(`${name} ${String(event)}`);
    return emit.call(source, event, ...args);
  };
  return source;
}

const upper = () => new Transform({ transform: (chunk, _, done) => done(null, String(chunk).toUpperCase()) });
const sink = (chunks, options) =>
  new Writable({ ...options, write: (chunk, _, done) => setImmediate(done, void chunks.push(String(chunk))) });

showEach({
  order: async () => {
    const log = [];
    await pipeline(
      logged(log, "source", Readable.from(["a", "b", "c"])),
      logged(log, "upper", upper()),
      logged(log, "sink", sink(log, { highWaterMark: 1 })),
    );
    return log;
  },
  marks: async () => [new Readable().readableHighWaterMark, new Writable({ objectMode: true }).writableHighWaterMark],
  encoding: () => {
    const through = new PassThrough().setEncoding("utf8");
    [...Buffer.from("é€")].forEach((byte) => through.write(Buffer.of(byte)));
    return consumers.text(through.end());
  },
  base64url: () => consumers.text(new PassThrough({ encoding: "base64url" }).end(Buffer.of(255, 254))),
  views: () => consumers.buffer(new PassThrough().end(Uint16Array.of(258))),
  readSizes: async () => {
    const source = new Readable({ read() {} });
    ["ab", "cd", "ef"].forEach((chunk) => source.push(chunk));
    return [source.read(3), source.read(), source.read()].map(String);
  },
  operators: () =>
    Readable.from([1, 2, 3, 4])
      .filter((item) => item % 2)
      .map(async (item) => item * 2)
      .toArray(),
  generators: () =>
    pipeline(
      ["a", "b"],
      async function* (source) {
        for await (const item of source) yield item + item;
      },
      consumers.text,
    ),
  compose: () => consumers.text(stream.compose(Readable.from("a"), upper())),
  json: () => consumers.json(Readable.from(['{"a"', ":1}"])),
  pair: () => {
    const [left, right] = stream.duplexPair();
    left.end("across");
    return consumers.text(right);
  },
  duplex: () => consumers.text(Duplex.from(Promise.resolve("a"))),
  afterEnd: () => new Promise((_, reject) => sink([]).end().on("error", reject).write("a")),
  premature: () => finished(new PassThrough().destroy()),
  aborted: () => pipeline(new PassThrough(), sink([]), { signal: AbortSignal.abort() }),
  nullChunk: async () => sink([]).write(null),
  web: () => {
    const source = Readable.toWeb(Readable.from([Buffer.of(195), Buffer.of(169)]));
    return consumers.text(
      Readable.fromWeb(source.pipeThrough(new TextDecoderStream()).pipeThrough(new TextEncoderStream())),
    );
  },
  blob: () => consumers.text(new Blob(["a", "b"]).stream()),
});
