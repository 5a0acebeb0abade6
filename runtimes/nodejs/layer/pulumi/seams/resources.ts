// `runtime/resource.js`: tells the host of each resource as soon as it is constructed.

import { currentContext, runWith, type PendingOutputs, type Registration } from "../../core/context";
import { engine, Role, type Position } from "../../core/engine";
import { host } from "../../core/host";
import { currentSite, siteOf } from "../../core/sites";
import { STACK_TYPE } from "../requests";
import { excuseChanceMatches } from "../secret-names";
import { drafts, pendingOutputs, registrations } from "../unfinished";
import { missingSeam, wrap, wrapIfPresent, type AnyFunction, type Exports } from "./wrap";

export function watchResources(exports: Exports): void {
  wrap(exports, "registerResource", (original) => declaring(original, 7));
  wrap(exports, "readResource", (original) => declaring(original, 4));
  wrap(exports, "registerResourceOutputs", (original) => (resource: object, outputs: unknown) => {
    const owner = registrations.get(resource);
    const pending: PendingOutputs = { site: currentSite() ?? owner?.site, outputs, owner };
    const result = runWith({ site: pending.site, outputs: pending }, () => original(resource, outputs));
    pendingOutputs.add(pending);
    return result;
  });
  wrapIfPresent(exports, "existsResource", (original) => (...args) => {
    return runWith({ site: currentSite() }, () => original(...args));
  });
}

/** Both functions start with the resource, its parent, its type and its name. The options follow the inputs. */
function declaring(original: AnyFunction, inputsIndex: number): AnyFunction {
  return (...args: [object, object | undefined, string, string, ...unknown[]]) => {
    const [resource, parent, type, name] = args;
    if (typeof type !== "string" || typeof parent === "string") {
      throw missingSeam("the usual arguments of `registerResource`");
    }
    if (type === STACK_TYPE && parent === undefined) {
      return original(...args);
    }
    const position = positionOfConstruction(resource);
    const site = position ? siteOf(position) : currentContext().site;
    const [inputs, options] = args.slice(inputsIndex) as [unknown, { import?: unknown; id?: unknown } | undefined];
    excuseChanceMatches([name, options?.import, options?.id], position);
    const registration: Registration = { entity: undefined, site, state: "draft", inputs, options, isUnknown: false };
    const result = runWith({ site, resource: registration }, () => original(...args));

    registration.entity = host.declare(type, String(name), { site, call: currentContext().call });
    const parentEntity = parent && registrations.get(parent)?.entity;
    if (parentEntity !== undefined) {
      host.attach(registration.entity, parentEntity);
    }
    registrations.set(resource, registration);
    drafts.add(registration);
    return result;
  };
}

/** The line with the `new`. The frames inside it are the `super` calls of the user's own classes. */
function positionOfConstruction(resource: object): Position | undefined {
  let ownClasses = 0;
  for (let kind = resource.constructor; kind; kind = Object.getPrototypeOf(kind)) {
    ownClasses += Number(engine.roleOf(kind) === Role.User);
  }
  return engine.programFrames(ownClasses + 1).at(-1);
}
