export let issued = 0;

export function nameFor(region) {
  return `${region}-${++issued}`;
}
