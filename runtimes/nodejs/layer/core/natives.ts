// The engine passes this function to the script that it starts.
declare const natives: (group: string) => unknown;

/** A group of the engine's functions, as `engine/src/natives/mod.rs` names them. Each call makes the group anew. */
export function nativeGroup<Group>(name: string): Group {
  return natives(name) as Group;
}
