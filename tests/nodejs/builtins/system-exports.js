// The names that the modules about the system export, and what the stand-ins really do.
// case: {"options": {"grants": {"env": ["HOME"]}}}

const net = require("net");
const os = require("os");
const { sample, show, text } = require("./fixtures/probe");

// Some of the modules warn as they load.
process.removeAllListeners("warning");

const MODULES = `
  _http_agent _http_client _http_common _http_incoming _http_outgoing _http_server _tls_common _tls_wrap child_process
  cluster crypto dgram dns dns/promises domain fs fs/promises http http2 https inspector inspector/promises net os
  readline readline/promises repl sea sqlite test test/reporters tls trace_events tty v8 wasi worker_threads zlib
`;

for (const name of MODULES.trim().split(/\s+/)) {
  const exports = require(`node:${name}`);
  // In Node, `cluster` is an emitter, with an emitter's own fields.
  const names = Object.keys(exports).filter((key) => !/^_(events|maxListeners)/.test(key));
  console.log(
    name,
    names
      .sort()
      .map((key) => (typeof exports[key] === "function" ? `${key}()` : key))
      .join(" "),
  );
}

sample("isIP", 150, () => [text(["1", "255", "256", "01", ".", ".", "1.2.3", "0.0"], 5)], net.isIP);
sample("isIP", 300, () => [text([":", "::", "a:", "1:2:3:", "fFfF", "12345", "1.2.3.4", "%e0"], 5)], net.isIP);

const { constants } = require("http2");
show(
  () => [os.constants, require("fs").constants, require("http").METHODS, require("http").STATUS_CODES],
  () => [os.arch(), os.platform(), os.type(), os.machine(), os.endianness(), os.EOL, os.devNull],
  () => os.homedir() === process.env.HOME,
  () => [require("constants").O_RDWR, require("constants").ENOENT, require("constants").SIGTERM],
  () => [constants.HTTP2_HEADER_PATH, constants.HTTP2_HEADER_CONTENT_TYPE],
  () => [require("tty").isatty(1), require("worker_threads").isMainThread, require("cluster").isPrimary],
  () => typeof class extends net.Socket {},
);
