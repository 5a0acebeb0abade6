// The methods that read and write numbers, such as `readUInt32BE`.

import { outOfRange, validateNumber } from "#internal/validate";
import { outOfBounds } from "./create";

export const numberMethods: Record<string, unknown> = {};

function checkOffset(buffer: Uint8Array, offset: unknown, size: number): asserts offset is number {
  validateNumber(offset, "offset");
  if (Math.floor(offset) !== offset) {
    throw outOfRange("offset", "an integer", offset);
  }
  if (buffer.length < size) {
    throw outOfBounds();
  }
  if (offset < 0 || offset > buffer.length - size) {
    throw outOfRange("offset", `>= 0 and <= ${buffer.length - size}`, offset);
  }
}

function checkSize(size: unknown): asserts size is number {
  validateNumber(size, "byteLength");
  if (Math.floor(size) !== size || size < 1 || size > 6) {
    throw outOfRange("byteLength", Math.floor(size) === size ? ">= 1 and <= 6" : "an integer", size);
  }
}

function checkValue(value: number | bigint, size: number, isSigned: boolean): void {
  const bits = size * 8 - Number(isSigned);
  const limit = 2 ** bits;
  const min = isSigned ? -limit : 0;
  if (!(value < min || (size === 8 ? value >= limit : value > limit - 1))) {
    return;
  }
  if (size <= 4) {
    throw outOfRange("value", `>= ${min} and <= ${limit - 1}`, value);
  }
  const n = size === 8 ? "n" : "";
  const power = `2${n} ** ${bits}${n}`;
  throw outOfRange("value", `>= ${isSigned ? `-(${power})` : `0${n}`} and < ${power}`, value);
}

function readInteger(buffer: Uint8Array, offset: unknown, size: number, isSigned: boolean, isLittle: boolean): number {
  checkOffset(buffer, offset, size);
  let value = 0;
  for (let index = 0; index < size; index++) {
    value = value * 256 + (buffer[offset + (isLittle ? size - 1 - index : index)] as number);
  }
  return isSigned && value >= 2 ** (size * 8 - 1) ? value - 2 ** (size * 8) : value;
}

function writeInteger(
  buffer: Uint8Array,
  value: number,
  offset: unknown,
  size: number,
  isSigned: boolean,
  isLittle: boolean,
): number {
  if (size === 1) {
    validateNumber(offset, "offset");
  }
  checkValue(+value, size, isSigned);
  checkOffset(buffer, offset, size);
  let rest = Math.trunc(value);
  for (let index = 0; index < size; index++) {
    buffer[offset + (isLittle ? index : size - 1 - index)] = rest;
    rest = Math.floor(rest / 256);
  }
  return offset + size;
}

function define(name: string, read: unknown, write: unknown): void {
  numberMethods[`read${name}`] = read;
  numberMethods[`write${name}`] = write;
  if (name.includes("UInt")) {
    define(name.replace("UInt", "Uint"), read, write);
  }
}

function defineInteger(name: string, size: number, isSigned: boolean, isLittle: boolean): void {
  function read(this: Uint8Array, offset = 0): number {
    return readInteger(this, offset, size, isSigned, isLittle);
  }
  function write(this: Uint8Array, value: number, offset = 0): number {
    return writeInteger(this, value, offset, size, isSigned, isLittle);
  }
  define(name, read, write);
}

function defineAnySize(name: string, isSigned: boolean, isLittle: boolean): void {
  function read(this: Uint8Array, offset: number, size: number): number {
    if (offset === undefined) {
      validateNumber(offset, "offset");
    }
    checkSize(size);
    return readInteger(this, offset, size, isSigned, isLittle);
  }
  function write(this: Uint8Array, value: number, offset: number, size: number): number {
    checkSize(size);
    return writeInteger(this, value, offset, size, isSigned, isLittle);
  }
  define(name, read, write);
}

function defineViewed(name: string, type: "Float32" | "Float64" | "BigInt64" | "BigUint64", isLittle: boolean): void {
  const size = type === "Float32" ? 4 : 8;
  function view(buffer: Uint8Array, offset: number): DataView {
    checkOffset(buffer, offset, size);
    return new DataView(buffer.buffer, buffer.byteOffset + offset);
  }
  function read(this: Uint8Array, offset = 0): number | bigint {
    return view(this, offset)[`get${type}`](0, isLittle);
  }
  function write(this: Uint8Array, value: never, offset = 0): number {
    if (type.startsWith("Big")) {
      checkValue(value, size, type === "BigInt64");
    }
    view(this, offset)[`set${type}`](0, value, isLittle);
    return offset + size;
  }
  define(name, read, write);
}

defineInteger("UInt8", 1, false, false);
defineInteger("Int8", 1, true, false);
for (const order of ["LE", "BE"]) {
  const isLittle = order === "LE";
  for (const type of ["UInt", "Int"]) {
    defineAnySize(`${type}${order}`, type === "Int", isLittle);
    defineInteger(`${type}16${order}`, 2, type === "Int", isLittle);
    defineInteger(`${type}32${order}`, 4, type === "Int", isLittle);
  }
  defineViewed(`BigUInt64${order}`, "BigUint64", isLittle);
  defineViewed(`BigInt64${order}`, "BigInt64", isLittle);
  defineViewed(`Float${order}`, "Float32", isLittle);
  defineViewed(`Double${order}`, "Float64", isLittle);
}
