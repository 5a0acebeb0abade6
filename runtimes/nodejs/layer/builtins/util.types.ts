import { builtin } from "#core";
import { className } from "#internal/proxies";

type Test = (value: unknown) => boolean;

/** Tests for one of the engine's classes, which neither a prototype nor a tag can feign. */
function ofClass(...names: string[]): Test {
  return (value) => names.includes(className(value) as string);
}

const BOXES = ["Number", "String", "Boolean", "BigInt", "Symbol"];
const TYPED_ARRAYS = "Uint8 Uint8Clamped Uint16 Uint32 Int8 Int16 Int32 Float16 Float32 Float64 BigInt64 BigUint64";

/** The tag is checked first, so that `crypto` is loaded only for what may be a key. */
const hasTag = (value: unknown, tag: string): boolean =>
  (value as Record<symbol, unknown>)?.[Symbol.toStringTag] === tag;

const types: Record<string, Test> = {
  isArgumentsObject: ofClass("Arguments"),
  isArrayBuffer: ofClass("ArrayBuffer"),
  isAsyncFunction: ofClass("AsyncFunction", "AsyncGeneratorFunction"),
  isBigIntObject: ofClass("BigInt"),
  isBooleanObject: ofClass("Boolean"),
  isDate: ofClass("Date"),
  isExternal: () => false,
  isGeneratorFunction: ofClass("GeneratorFunction", "AsyncGeneratorFunction"),
  isGeneratorObject: ofClass("Generator", "AsyncGenerator"),
  isMap: ofClass("Map"),
  isMapIterator: ofClass("Map Iterator"),
  isModuleNamespaceObject: ofClass("Module"),
  isNativeError: ofClass("Error"),
  isNumberObject: ofClass("Number"),
  isPromise: ofClass("Promise"),
  isProxy: ofClass("Proxy"),
  isRegExp: ofClass("RegExp"),
  isSet: ofClass("Set"),
  isSetIterator: ofClass("Set Iterator"),
  isSharedArrayBuffer: ofClass("SharedArrayBuffer"),
  isStringObject: ofClass("String"),
  isSymbolObject: ofClass("Symbol"),
  isWeakMap: ofClass("WeakMap"),
  isWeakSet: ofClass("WeakSet"),
  isAnyArrayBuffer: ofClass("ArrayBuffer", "SharedArrayBuffer"),
  isBoxedPrimitive: ofClass(...BOXES),
  isArrayBufferView: ArrayBuffer.isView,
  isDataView: ofClass("DataView"),
  isTypedArray: (value) => ArrayBuffer.isView(value) && className(value) !== "DataView",
};

for (const element of TYPED_ARRAYS.split(" ")) {
  types[`is${element}Array`] = ofClass(`${element}Array`);
}

types.isKeyObject = (value) =>
  hasTag(value, "KeyObject") && value instanceof (builtin("crypto").KeyObject as typeof Object);
types.isCryptoKey = (value) => hasTag(value, "CryptoKey") && value instanceof CryptoKey;

export default types;
