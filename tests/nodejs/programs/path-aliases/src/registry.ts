export const registered: string[] = [];

export function component(constructor: Function) {
  registered.push(constructor.name);
}
