// The program's unfinished tasks, and what each waits for. Nothing here runs any of the program's code.

import type { Registration } from "../core/context";
import { engine, type Position } from "../core/engine";
import type { Activity, Deferred, Snapshot, Task, WaitTarget } from "../core/host";
import type { BlockingCall } from "../core/host-calls";
import { waiters } from "../core/loop";
import { siteOf } from "../core/sites";
import { drafts, main, pendingApplies, pendingOutputs } from "../pulumi/unfinished";
import { PromiseGraph, type AnyPromise, type Continuation } from "./promise-graph";
import { pendingPartsOf } from "./values";

type Waits = Task["waits"];

export function takeSnapshot(blocked?: BlockingCall): Snapshot {
  return new SnapshotBuilder().build(blocked);
}

function keyOf(target: WaitTarget): string {
  if ("entity" in target) {
    return `e${target.entity}`;
  }
  return "task" in target ? `t${target.task}` : `d${target.deferred}`;
}

function distinct(waits: Waits): Waits {
  const byKey = new Map<string, Waits[number]>();
  for (const wait of waits) {
    if (!byKey.has(keyOf(wait))) {
      byKey.set(keyOf(wait), wait);
    }
  }
  return [...byKey.values()];
}

class SnapshotBuilder {
  readonly #graph = new PromiseGraph();
  readonly #tasks: Task[] = [];

  /** The deferreds by their source position, since the SDK makes four promises for one deferred output. */
  readonly #deferreds = new Map<string, Deferred>();

  /** What settles each promise at which the search for a cause stops. */
  readonly #owners = new Map<AnyPromise, WaitTarget>();

  /** A task of the program's for each promise that one waits for. */
  readonly #continuationTasks = new Map<AnyPromise, Task>();
  readonly #applyTasks = new Map<Activity | undefined, Task>();

  /** The relay tasks that stand for the holders of a `resolve`, and whose waits are still to be found. */
  readonly #holders: [Task, AnyPromise[]][] = [];

  build(blocked: BlockingCall | undefined): Snapshot {
    for (const [entity, { callback }] of waiters) {
      this.#graph.settledBy(callback).forEach((promise) => this.#owners.set(promise, { entity }));
    }
    // Every task has its number before the first search, which may end at any of them.
    const awaiting = [...this.#addContinuations(), ...this.#addApplies()];
    for (const [task, awaited] of awaiting) {
      task.waits = this.#causesOf([awaited], "");
    }
    this.#addDrafts();
    this.#addOutputs();
    if (blocked) {
      const task = this.#addTask({ kind: "spawned", site: blocked.site });
      task.waits = blocked.entity === undefined ? [] : [{ entity: blocked.entity, label: "" }];
    } else {
      this.#addMain();
    }
    for (const [task, sources] of this.#holders) {
      task.waits = this.#causesOf(sources, "");
    }
    return { tasks: this.#tasks, deferreds: [...this.#deferreds.values()] };
  }

  #addTask(activity: Activity, submits?: number): Task {
    const task = { id: this.#tasks.length, activity, submits, waits: [] };
    this.#tasks.push(task);
    return task;
  }

  #addContinuations(): [Task, AnyPromise][] {
    const stuck = this.#graph.continuations.filter((continuation) => !this.#graph.hasLostRace(continuation));
    return stuck.map((continuation) => {
      const kind = isTopLevel(continuation) ? "main" : "spawned";
      const task = this.#addTask({ kind, site: siteOf(continuation.position) });
      continuation.results.forEach((result) => this.#owners.set(result, { task: task.id }));
      this.#continuationTasks.set(continuation.awaited, task);
      return [task, continuation.awaited];
    });
  }

  #addApplies(): [Task, AnyPromise][] {
    return Array.from(pendingApplies, ([activity, awaited]) => {
      const task = this.#addTask(activity);
      this.#applyTasks.set(activity, task);
      return [task, awaited];
    });
  }

  #addDrafts(): void {
    for (const draft of drafts) {
      if (draft.state !== "draft") {
        continue;
      }
      const task = this.#addTask({ kind: "relay", site: draft.site }, draft.entity);
      const named = [...this.#partWaits("input", draft.inputs), ...this.#partWaits("option", draft.options)];
      // The SDK also waits for what no input or option shows, such as the children of a component.
      const others = this.#causesOf(this.#graph.awaitedFor.get(draft) ?? [], "");
      task.waits = distinct([
        ...named,
        ...others.filter((wait) => !("entity" in wait) || wait.entity !== draft.entity),
      ]);
    }
  }

  #addOutputs(): void {
    for (const { site, outputs, owner } of pendingOutputs) {
      const waits = distinct([...resourceWaits(owner, ""), ...this.#partWaits("output", outputs)]);
      // The outputs of a component that is stuck itself would only add to the count of what is blocked.
      if (owner?.state !== "draft") {
        this.#addTask({ kind: "spawned", site }).waits = waits;
      }
    }
  }

  /** The stack waits for nearly anything that is stuck, so it is listed only for a cause that no other task has. */
  #addMain(): void {
    if (main.isSettled) {
      return;
    }
    const explained = new Set(this.#tasks.flatMap((task) => [keyOf({ task: task.id }), ...task.waits.map(keyOf)]));
    const all = [...this.#partWaits("output", main.exports), ...this.#causesOf(main.promise ? [main.promise] : [], "")];
    const waits = distinct(all).filter((wait) => "deferred" in wait && !explained.has(keyOf(wait)));
    if (waits.length > 0 || this.#tasks.length === 0) {
      this.#addTask({ kind: "main", site: undefined }).waits = waits.length > 0 ? waits : distinct(all);
    }
  }

  /** What the entries of a resource's inputs, options or outputs wait for. */
  #partWaits(noun: string, entries: unknown): Waits {
    return pendingPartsOf(entries).flatMap(({ name, promises, resources }) => {
      const label = name === undefined ? "" : `${noun} \`${name}\``;
      return [...resources.flatMap((resource) => resourceWaits(resource, label)), ...this.#causesOf(promises, label)];
    });
  }

  /** Follows pending promises back to the resources, tasks and unresolved promises that they come from. */
  #causesOf(promises: AnyPromise[], label: string): Waits {
    const waits: Waits = [];
    const reached = new Set(promises);
    for (const promise of reached) {
      const { state, context, origin } = engine.describePromise(promise) ?? {};
      if (state !== "pending") {
        continue;
      }
      const applyTask = this.#applyTasks.get(context?.activity);
      const owner = this.#owners.get(promise) ?? (applyTask && { task: applyTask.id });
      const [resource] = resourceWaits(context?.resource, label);
      const sources = this.#graph.sources.get(promise);
      const possibleSources = this.#graph.possibleSources.get(promise) ?? [];
      // The SDK makes an invoke's promises, although at a line of the user's.
      const isInvoke = context?.acceptsUnknown === true && possibleSources.length > 0;
      if (resource || owner) {
        waits.push(resource ?? { ...(owner as WaitTarget), label });
      } else if (sources || !origin || isInvoke) {
        (sources ?? possibleSources).forEach((source) => reached.add(source));
      } else {
        waits.push({ deferred: this.#deferredAt(origin, possibleSources).id, label });
      }
    }
    return distinct(waits);
  }

  #deferredAt(origin: Position, holders: AnyPromise[]): Deferred {
    const key = origin.join(":");
    let deferred = this.#deferreds.get(key);
    if (!deferred) {
      deferred = { id: this.#deferreds.size, site: siteOf(origin), holder: this.#holderTask(holders, origin)?.id };
      this.#deferreds.set(key, deferred);
    }
    return deferred;
  }

  /** The task that holds a promise's `resolve`, and runs when one of `sources` is fulfilled. */
  #holderTask(sources: AnyPromise[], origin: Position): Task | undefined {
    if (sources.length === 0) {
      return undefined;
    }
    const known = sources.map((source) => this.#continuationTasks.get(source)).find(Boolean);
    if (known) {
      return known;
    }
    const task = this.#addTask({ kind: "relay", site: siteOf(origin) });
    this.#holders.push([task, sources]);
    return task;
  }
}

function resourceWaits(resource: Registration | undefined, label: string): Waits {
  return resource?.entity !== undefined && resource.state !== "ended" ? [{ entity: resource.entity, label }] : [];
}

/** The engine runs an ES module as an async function, and waits for it with a handler that holds no object. */
function isTopLevel({ results: [result] }: Continuation): boolean {
  const handler = engine.describeCode(engine.describePromise(result)?.reactions[0]?.handler);
  return handler !== undefined && !handler.position && !handler.resolves && handler.held.length === 0;
}
