import { createInterface, Interface } from "node:readline";

import { refusals } from "#internal/placeholders";

export default { ...refusals("readline.promises", "Readline"), Interface, createInterface };
