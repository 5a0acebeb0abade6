import { internal } from "#core";
import { lazyClass, refusals } from "#internal/placeholders";

const blocking = (): typeof import("#internal/commands") => internal("commands");
const children = (): typeof import("#internal/child-processes") => internal("child-processes");

type Start = (...args: unknown[]) => unknown;

/** `util.promisify` gives both outputs, on the result or on the error, and the child on the promise. */
function promisifiable(start: Start): Start {
  const promisified = (...args: unknown[]): Promise<unknown> => {
    const { promise, resolve, reject } = Promise.withResolvers();
    const child = start(...args, (error: Error | null, stdout: unknown, stderr: unknown) =>
      error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr }),
    );
    return Object.assign(promise, { child });
  };
  return Object.defineProperty(start, Symbol.for("nodejs.util.promisify.custom"), { value: promisified });
}

export default {
  ...refusals("child_process", "_forkChild fork", "run `node` with `execFile`, and grant it under `commands`"),
  ChildProcess: lazyClass(() => children().ChildProcess),
  exec: promisifiable((...args) => children().exec(...args)),
  execFile: promisifiable((...args) => children().execFile(...args)),
  execFileSync: (...args: unknown[]) => blocking().execFileSync(...args),
  execSync: (...args: unknown[]) => blocking().execSync(...args),
  spawn: (...args: unknown[]) => children().spawn(...args),
  spawnSync: (...args: unknown[]) => blocking().spawnSync(...args),
};
