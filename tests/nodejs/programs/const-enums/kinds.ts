export const enum Tier {
  Free = "free",
  Paid = "paid",
}

export const enum Access {
  Read = 1 << 0,
  Write = 1 << 1,
  All = Read | Write,
}

export interface Plan {
  tier: Tier;
  access: Access;
}

export namespace Limits {
  export const seats = 5;
}
