// The order of ticks, microtasks, immediates and timers, and what keeps the program alive.
const { AsyncLocalStorage } = require("async_hooks");
const { setTimeout: sleep, setImmediate: pause } = require("timers/promises");
const { promisify } = require("util");

function order() {
  return new Promise((resolve) => {
    const seen = [];
    setImmediate(() => {
      setTimeout(() => resolve([...seen, "timer"]), 20);
      setImmediate(() => {
        seen.push("first immediate");
        Promise.resolve().then(() => seen.push("its microtask"));
      });
      setImmediate(() => seen.push("second immediate"));
      clearImmediate(setImmediate(() => seen.push("cancelled")));
      queueMicrotask(() => {
        seen.push("microtask");
        process.nextTick(() => seen.push("its tick"));
      });
      process.nextTick((name) => seen.push(name), "tick");
    });
  });
}

async function timers() {
  let count = 0;
  await new Promise((resolve) => {
    const interval = setInterval(() => ++count === 3 && resolve(clearInterval(interval)), 1);
  });
  clearTimeout(Number(setTimeout(() => console.log("cancelled by its number"), 1)));
  console.log(count, await sleep(2, "slept"), await promisify(setTimeout)(1, "promisified"));
  const aborted = await sleep(60_000, null, { signal: AbortSignal.abort() }).catch((error) => error);
  console.log(aborted.name, aborted.code);

  let isDue = false;
  setTimeout(() => (isDue = true), 5);
  while (!isDue) {
    await pause();
  }
  console.log(setInterval(() => {}, 60_000).unref().hasRef());
}

async function stores() {
  const storage = new AsyncLocalStorage();
  const read = async (delay) => {
    await sleep(delay);
    await { then: (resolve) => process.nextTick(resolve) };
    return storage.getStore();
  };
  console.log(await Promise.all([storage.run("slow", read, 5), storage.run("quick", read, 1), read(1)]));
}

async function races() {
  let timer;
  const timeout = async () => {
    await new Promise((resolve) => (timer = setTimeout(resolve, 60_000)));
    throw new Error("too slow");
  };
  const never = new Promise(() => {}).then(() => console.log("unreachable"));
  console.log(await Promise.race([sleep(1, "won"), timeout(), never]));
  clearTimeout(timer);
  console.log(await Promise.any([new Promise(() => {}).then(String), sleep(1, "any")]));
  new Promise(() => {}).catch(() => console.log("unreachable"));
}

let rounds = 0;
process.on("beforeExit", () => {
  if (++rounds === 1) {
    setTimeout(() => console.log("revived"), 1);
  }
});

module.exports = async () => {
  console.log(await order());
  await timers();
  await stores();
  await races();
};
