// TimSort, making the same comparisons in the same order as V8's.
//
// Any stable sort agrees with it for a consistent comparator. But programs often have another kind, such as
// `(a, b) => (a.rank < b.rank ? -1 : 1)` with ties, and then the result depends on the algorithm.

type Compare = (left: unknown, right: unknown) => number;

/** After this many items in a row from one run, a merge starts to search instead of stepping. */
const GALLOP_WINS = 7;
const LONGEST_INSERTION = 64;

/** The first index below `length` that is not `isBefore`, found by doubling steps from `hint` and then by halves. */
function gallop(isBefore: (index: number) => boolean, length: number, hint: number): number {
  const isRightward = isBefore(hint);
  const room = isRightward ? length - hint : hint + 1;
  let near = 0;
  let far = 1;
  while (far < room && isBefore(isRightward ? hint + far : hint - far) === isRightward) {
    near = far;
    far = 2 * far + 1;
  }
  far = Math.min(far, room);
  let low = (isRightward ? hint + near : hint - far) + 1;
  let high = isRightward ? hint + far : hint - near;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isBefore(middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return high;
}

/** The part of a sorted run that a merge has yet to take. */
interface Run {
  items: unknown[];
  low: number;
  high: number;
}

const sizeOf = (run: Run): number => run.high - run.low;

class Sorter {
  #minGallop = GALLOP_WINS;

  constructor(
    readonly items: unknown[],
    readonly compare: Compare,
  ) {}

  sort(): void {
    const { length } = this.items;
    let shortest = length;
    let hasRemainder = 0;
    while (shortest >= LONGEST_INSERTION) {
      hasRemainder |= shortest & 1;
      shortest >>= 1;
    }
    // Where each run starts, and where the last one ends.
    const bounds = [0];
    for (let start = 0; start < length; start = bounds.at(-1) as number) {
      bounds.push(this.#makeRun(start, Math.min(start + shortest + hasRemainder, length)));
      this.#collapse(bounds, false);
    }
    this.#collapse(bounds, true);
  }

  /** Finds the items from `start` that are in order or in reverse, and inserts more up to `least`. Returns the end. */
  #makeRun(start: number, least: number): number {
    const { items, compare } = this;
    let end = start + 1;
    if (end === items.length) {
      return end;
    }
    const isDescending = +compare(items[end], items[start]) < 0;
    do {
      end++;
    } while (end < items.length && +compare(items[end], items[end - 1]) < 0 === isDescending);
    if (isDescending) {
      items.slice(start, end).forEach((item, index) => (items[end - 1 - index] = item));
    }
    for (; end < least; end++) {
      const item = items[end];
      let low = start;
      let high = end;
      while (low < high) {
        const middle = (low + high) >> 1;
        if (+compare(item, items[middle]) < 0) {
          high = middle;
        } else {
          low = middle + 1;
        }
      }
      items.copyWithin(low + 1, low, end);
      items[low] = item;
    }
    return end;
  }

  /** Merges the last runs until each is longer than the two after it together, or, at the end, until one is left. */
  #collapse(bounds: number[], isFinal: boolean): void {
    const size = (back: number): number => (bounds.at(-back) ?? Infinity) - (bounds.at(-back - 1) ?? -Infinity);
    while (bounds.length > 2) {
      const isUnbalanced = size(3) <= size(2) + size(1) || (bounds.length > 4 && size(4) <= size(3) + size(2));
      if (!isFinal && !isUnbalanced && size(2) > size(1)) {
        return;
      }
      const middle = bounds.length - ((isFinal || isUnbalanced) && size(3) < size(1) ? 3 : 2);
      this.#merge(...(bounds.slice(middle - 1, middle + 2) as [number, number, number]));
      bounds.splice(middle, 1);
    }
  }

  #merge(start: number, middle: number, end: number): void {
    const { items, compare } = this;
    const left: Run = { items: items.slice(start, middle), low: 0, high: middle - start };
    const right: Run = { items: items.slice(middle, end), low: 0, high: end - middle };
    const leftBefore = (key: unknown, hint: number): number =>
      gallop((index) => !(+compare(key, left.items[left.low + index]) < 0), sizeOf(left), hint);
    const rightBefore = (key: unknown, hint: number): number =>
      gallop((index) => +compare(right.items[right.low + index], key) < 0, sizeOf(right), hint);

    // The items at either end that are in their places stay there.
    left.low = leftBefore(right.items[0], 0);
    if (sizeOf(left) === 0) {
      return;
    }
    right.high = rightBefore(left.items.at(-1), sizeOf(right) - 1);
    if (sizeOf(right) === 0) {
      return;
    }

    // The merge starts at the end of the shorter run, whose last item is known to be the last of all.
    const isForward = sizeOf(left) <= sizeOf(right);
    const shorter = isForward ? left : right;
    const longer = isForward ? right : left;
    const next = (run: Run): unknown => run.items[isForward ? run.low : run.high - 1];
    let place = isForward ? start + left.low : middle + right.high - 1;

    /** Returns whether there is more to compare. */
    function take(run: Run, count: number): boolean {
      for (let taken = 0; taken < count; taken++) {
        items[isForward ? place++ : place--] = run.items[isForward ? run.low++ : --run.high];
      }
      return sizeOf(longer) > 0 && sizeOf(shorter) > 1;
    }

    const step = (): boolean => {
      let winner: Run | undefined;
      for (let wins = 0; wins < this.#minGallop; wins++) {
        const run = +compare(next(right), next(left)) < 0 === isForward ? right : left;
        wins = run === winner ? wins : 0;
        winner = run;
        if (!take(run, 1)) {
          return false;
        }
      }
      return true;
    };

    const search = (): boolean => {
      this.#minGallop++;
      for (let most = GALLOP_WINS; most >= GALLOP_WINS;) {
        this.#minGallop = Math.max(1, this.#minGallop - 1);
        const leftWins = isForward
          ? leftBefore(next(right), 0)
          : sizeOf(left) - leftBefore(next(right), sizeOf(left) - 1);
        if (!take(left, leftWins) || !take(right, 1)) {
          return false;
        }
        const rightWins = isForward
          ? rightBefore(next(left), 0)
          : sizeOf(right) - rightBefore(next(left), sizeOf(right) - 1);
        if (!take(right, rightWins) || !take(left, 1)) {
          return false;
        }
        most = Math.max(leftWins, rightWins);
      }
      this.#minGallop++;
      return true;
    };

    let hasMore = take(longer, 1);
    while (hasMore) {
      hasMore = step() && search();
    }
    take(longer, sizeOf(longer));
    take(shorter, sizeOf(shorter));
  }
}

/** Sorts an array, or an object like one. `undefined` goes after the other values, and holes go last. */
export function sortInPlace(target: unknown[], compare: Compare): unknown[] {
  const { length } = target;
  const items: unknown[] = [];
  let present = 0;
  Array.prototype.forEach.call(target, (item) => {
    present++;
    if (item !== undefined) {
      items.push(item);
    }
  });
  new Sorter(items, compare).sort();
  for (let index = 0; index < length; index++) {
    if (index < present) {
      target[index] = items[index];
    } else {
      delete target[index];
    }
  }
  return target;
}
