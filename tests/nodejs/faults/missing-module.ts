import { pad } from "left-padding";

export const padded = pad("x");
