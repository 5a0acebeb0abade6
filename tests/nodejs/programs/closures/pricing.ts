export const rates = { standard: 0.2, reduced: 0.05 };
export let calls = 0;

export function withTax(amount: number, kind: keyof typeof rates = "standard") {
  calls++;
  return round(amount * (1 + rates[kind]));
}

function round(amount: number) {
  return Math.round(amount * 100) / 100;
}
