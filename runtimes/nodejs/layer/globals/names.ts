// The names on Node's global object, in its order.

const words = (text: string): string[] => text.replaceAll("\n", " ").split(" ").filter(Boolean);

export const WEB_STREAMS = words(`
  TransformStream TransformStreamDefaultController WritableStream WritableStreamDefaultController
  WritableStreamDefaultWriter ReadableStream ReadableStreamDefaultReader ReadableStreamBYOBReader
  ReadableStreamBYOBRequest ReadableByteStreamController ReadableStreamDefaultController ByteLengthQueuingStrategy
  CountQueuingStrategy TextEncoderStream TextDecoderStream CompressionStream DecompressionStream`);

export const PERFORMANCE = words(`
  Performance PerformanceEntry PerformanceMark PerformanceMeasure PerformanceObserver PerformanceObserverEntryList
  PerformanceResourceTiming`);

export const allNames = (): string[] =>
  words(`
  Object Function Array Number parseFloat parseInt Infinity NaN undefined Boolean String Symbol Date Promise RegExp
  Error AggregateError EvalError RangeError ReferenceError SyntaxError TypeError URIError globalThis JSON Math Intl
  ArrayBuffer Atomics Uint8Array Int8Array Uint16Array Int16Array Uint32Array Int32Array BigUint64Array BigInt64Array
  Uint8ClampedArray Float32Array Float64Array DataView Map BigInt Set Iterator WeakMap WeakSet Proxy Reflect
  FinalizationRegistry WeakRef decodeURI decodeURIComponent encodeURI encodeURIComponent escape unescape eval isFinite
  isNaN console SuppressedError DisposableStack AsyncDisposableStack Float16Array SharedArrayBuffer WebAssembly process
  global Buffer clearImmediate setImmediate URL URLSearchParams DOMException AbortController AbortSignal Event
  EventTarget CustomEvent TextEncoder TextDecoder ${WEB_STREAMS.join(" ")} clearInterval clearTimeout setInterval
  setTimeout queueMicrotask structuredClone atob btoa BroadcastChannel MessageChannel MessagePort Blob File
  ${PERFORMANCE.join(" ")} performance URLPattern fetch FormData Headers Request Response MessageEvent CloseEvent
  WebSocket crypto Crypto CryptoKey SubtleCrypto Navigator navigator`);
