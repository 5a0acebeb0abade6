// Arithmetic whose last digit the standard leaves to the engine, done as V8 does it.

/** A compensated sum of the squares, scaled by the largest value. */
export function hypot(values: number[]): number {
  const sizes = values.map((value) => Math.abs(value));
  if (sizes.includes(Infinity)) {
    return Infinity;
  }
  const largest = Math.max(0, ...sizes);
  if (!largest) {
    return largest;
  }
  let sum = 0;
  let error = 0;
  for (const size of sizes) {
    const term = (size / largest) * (size / largest) - error;
    const next = sum + term;
    error = next - sum - term;
    sum = next;
  }
  return Math.sqrt(sum) * largest;
}

const bits = new DataView(new ArrayBuffer(8));

function nextNumber(value: number): number {
  bits.setFloat64(0, value);
  bits.setBigUint64(0, bits.getBigUint64(0) + 1n);
  return bits.getFloat64(0);
}

/** A finite number in a radix other than ten. The fraction ends when what is left is below the number's precision. */
export function inRadix(value: number, radix: number): string {
  const size = Math.abs(value);
  let whole = Math.floor(size);
  let rest = size - whole;
  let precision = Math.max((nextNumber(size) - size) / 2, Number.MIN_VALUE);
  const fraction: number[] = [];
  while (rest >= precision) {
    precision *= radix;
    let digit = Math.floor(rest * radix);
    rest = rest * radix - digit;
    if ((rest > 0.5 || (rest === 0.5 && digit % 2 === 1)) && rest + precision > 1) {
      while (digit + 1 === radix && fraction.length > 0) {
        digit = fraction.pop() as number;
      }
      if (digit + 1 === radix) {
        whole++;
      } else {
        fraction.push(digit + 1);
      }
      break;
    }
    fraction.push(digit);
  }

  const digits: number[] = [];
  for (; whole / radix >= 2 ** 53; whole /= radix) {
    digits.push(0);
  }
  do {
    digits.unshift(Math.floor(whole % radix));
    whole = (whole - (whole % radix)) / radix;
  } while (whole > 0);
  const text = (list: number[]): string => list.map((digit) => digit.toString(radix)).join("");
  return `${value < 0 ? "-" : ""}${text(digits)}${fraction.length > 0 ? "." : ""}${text(fraction)}`;
}
