// The SDK's function serializer names a captured global or built-in as it does under Node.js.

const { serializeFunction } = require("@pulumi/pulumi").runtime;

const captured = [
  URL,
  Map,
  Date,
  Date.now,
  Buffer.from,
  console.log,
  setTimeout,
  fetch,
  parseFloat,
  [].sort,
  Intl.Collator,
  performance,
  crypto,
  Object.getPrototypeOf(Uint8Array),
  EventTarget.prototype,
  require("path"),
  require("util"),
  require("events"),
  require("stream"),
];

serializeFunction(() => [captured, new URL("a:b"), process.env]).then(({ text }) => console.log(text));
