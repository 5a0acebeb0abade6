import { Echo } from "./test";

let last = new Echo("link-0", 0);
for (let index = 1; index < 1000; index++) {
  last = new Echo(`link-${index}`, last.value.apply((value) => value + 1));
}

export const length = last.value;
