// How `util.inspect` spreads an object's entries over lines.

import type { State } from "./options";

const ESCAPE = "\x1b";
const STYLE_CODES = new RegExp(`${ESCAPE}\\[\\d\\d?m`, "g");

/** East Asian wide characters and emoji. */
const WIDE =
  /[\p{Emoji_Presentation}\u1100-\u115f\u2329\u232a\u2e80-\u303e\u3041-\u3247\u3250-\ua4c6\ua960-\ua97c\uac00-\ud7a3\uf900-\ufaff\ufe10-\ufe19\ufe30-\ufe6b\uff01-\uff60\uffe0-\uffe6\u{1b000}-\u{1b2ff}\u{1f200}-\u{1f265}\u{20000}-\u{3fffd}]/gu;
const INVISIBLE = /(?!\xad)[\p{Cc}\p{Cf}\p{Me}\p{Mn}]/gu;

const unstyled = (text: string): string => (text.includes(ESCAPE) ? text.replace(STYLE_CODES, "") : text);

/** The columns that text takes in a terminal. */
export function widthOf(text: string): number {
  if (/^[ -~]*$/.test(text)) {
    return text.length;
  }
  return [...unstyled(text).normalize().replace(INVISIBLE, "").replace(WIDE, "..")].length;
}

/** An object's parts, before they are joined. */
export interface Outline {
  /** What stands for the object itself, such as a function's name or an error's stack. */
  base: string;
  open: string;
  close: string;
  entries: string[];
  /** The array whose items the entries are. */
  list?: ArrayLike<unknown>;
}

/** Puts the short items of a long list in aligned columns. Returns the rows, or the entries if they do not suit. */
function inColumns(state: State, entries: string[], list: ArrayLike<unknown>): string[] {
  const hasRemark = state.maxArrayLength < entries.length;
  const cells = hasRemark ? entries.slice(0, -1) : entries;
  const widths = cells.map((cell) => widthOf(cell) + 2);
  const total = widths.reduce((sum, width) => sum + width, 0);
  const widest = widths.reduce((most, width) => Math.max(most, width), 0);
  const isEven = total / widest > 5 || widest <= 8;
  if (widest * 3 + state.indent >= state.breakLength || !isEven) {
    return entries;
  }

  // The aim is a square block, in characters that are 2.5 times as high as they are wide.
  const cellWidth = Math.max(widest - 3 - Math.sqrt(widest - total / entries.length), 1);
  const forSquare = Math.round(Math.sqrt(2.5 * cellWidth * cells.length) / cellWidth);
  const thatFit = Math.floor((state.breakLength - state.indent) / widest);
  const columns = Math.min(forSquare, thatFit, (state.compact as number) * 4, 15);
  if (columns <= 1) {
    return entries;
  }

  const columnWidths = new Array<number>(columns).fill(0);
  widths.forEach(
    (width, index) => (columnWidths[index % columns] = Math.max(columnWidths[index % columns] ?? 0, width)),
  );
  const isNumeric = entries.every((_, index) => typeof list[index] === "number" || typeof list[index] === "bigint");
  const rows: string[] = [];
  for (let start = 0; start < cells.length; start += columns) {
    const row = cells.slice(start, start + columns).map((cell, column, { length }) => {
      const padding = " ".repeat((columnWidths[column] ?? 0) - (widths[start + column] ?? 0));
      if (column === length - 1) {
        return isNumeric ? padding + cell : cell;
      }
      return isNumeric ? `${padding}${cell}, ` : `${cell}, ${padding}`;
    });
    rows.push(row.join(""));
  }
  return hasRemark ? [...rows, ...entries.slice(-1)] : rows;
}

function fitsOnLine(state: State, entries: string[], start: number, base: string): boolean {
  const length = entries.reduce((sum, entry) => sum + (state.colors ? unstyled(entry) : entry).length + 1, start);
  return length <= state.breakLength && !base.includes("\n");
}

function layOutCompactly(state: State, { base, open, close, entries }: Outline): string {
  const head = base ? `${open} ${base}` : open;
  if (fitsOnLine(state, entries, 0, base)) {
    return `${head} ${entries.join(", ")} ${close}`;
  }
  const newLine = `\n${" ".repeat(state.indent)}  `;
  return `${head}${head.length === 1 ? " " : newLine}${entries.join(`,${newLine}`)} ${close}`;
}

export function layOut(state: State, outline: Outline, level: number): string {
  if (state.compact === true) {
    return layOutCompactly(state, outline);
  }
  const { base, open, close, list } = outline;
  const head = base ? `${base} ${open}` : open;
  let { entries } = outline;
  if (typeof state.compact === "number" && state.compact >= 1) {
    if (list && entries.length > 6) {
      entries = inColumns(state, entries, list);
    }
    const isInnermost = state.lastLevel - level < state.compact;
    const start = entries.length + state.indent + open.length + base.length + 10;
    if (isInnermost && entries.length === outline.entries.length && fitsOnLine(state, entries, start, base)) {
      const line = entries.join(", ");
      if (!line.includes("\n")) {
        return `${head} ${line} ${close}`;
      }
    }
  }
  const newLine = `\n${" ".repeat(state.indent)}`;
  return `${head}${newLine}  ${entries.join(`,${newLine}  `)}${newLine}${close}`;
}
