/** The engine's own `performance`, which the global of that name replaces. */
export const clock: { now(): number } = performance;
