// What `package.json` files say of the code around them.

import { Role } from "../core/engine";
import { deployment } from "../core/host";
import { memoize } from "../core/memoize";
import { fileAt, readJson } from "./files";
import { childOf, directoryOf } from "./paths";

export interface Manifest {
  name?: string;
  version?: string;
  type?: string;
  main?: unknown;
  types?: unknown;
  typings?: unknown;
  exports?: unknown;
  imports?: unknown;
  dependencies?: object;
  peerDependencies?: object;
  pulumi?: { resource?: boolean };
}

export interface Package {
  directory: string;
  manifest: Manifest;
}

export const SDK = "@pulumi/pulumi";

export const manifestIn = memoize((directory: string): Manifest | undefined => {
  const path = fileAt(childOf(directory, "package.json"));
  return path === undefined ? undefined : ((readJson(path) ?? {}) as Manifest);
});

/** The nearest folder with a `package.json`, which Node.js calls the package scope. */
export const scopeOf: (directory: string) => Package | undefined = memoize((directory: string) => {
  if (directory.endsWith("/node_modules")) {
    return undefined;
  }
  const manifest = manifestIn(directory);
  if (manifest) {
    return { directory, manifest };
  }
  return directory === "/" ? undefined : scopeOf(directoryOf(directory));
});

/** The nearest scope that has a name. A package may have others inside it, only to set their `type`. */
export const packageOf: (directory: string) => Package | undefined = memoize((directory: string) => {
  const scope = scopeOf(directory);
  if (!scope || scope.manifest.name !== undefined || scope.directory === "/") {
    return scope;
  }
  return packageOf(directoryOf(scope.directory)) ?? scope;
});

export const roleIn = memoize((directory: string): Role => {
  const owner = packageOf(directory);
  const manifest = owner?.manifest ?? {};
  if (manifest.name === SDK) {
    return Role.Library;
  }
  const isProgram = `${deployment.programDirectory}/`.startsWith(`${owner?.directory}/`);
  const isGenerated = manifest.pulumi?.resource === true && !isProgram;
  if (!directory.slice(sharedLength(directory)).includes("/node_modules/") && !isGenerated) {
    return Role.User;
  }
  const dependencies = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });
  return isGenerated || dependencies.some((name) => name.startsWith("@pulumi/")) ? Role.Component : Role.Library;
});

/** A project may itself lie below a `node_modules`, and that part of a path says nothing. */
function sharedLength(directory: string): number {
  return directory.startsWith(deployment.rootDirectory) ? deployment.rootDirectory.length : 0;
}
