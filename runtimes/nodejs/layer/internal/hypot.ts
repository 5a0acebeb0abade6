/** `Math.hypot` with V8's last digit: a compensated sum of the squares, scaled by the largest value. */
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
