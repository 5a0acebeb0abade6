import { readFileSync } from "fs";

export const accounts = readFileSync("/etc/passwd", "utf8");
