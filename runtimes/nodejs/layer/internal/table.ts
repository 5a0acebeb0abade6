// The text of `console.table`.

import type { InspectOptions } from "node:util";
import types from "node:util/types";

import { inspect, widthOf } from "#internal/inspect";
import { invalidType } from "#internal/validate";

type Column = [heading: string, cells: (string | undefined)[]];

const isObject = (value: unknown): value is Record<string, unknown> => Object(value) === value;

function columnsOf(data: object, chosen: string[] | undefined, show: (value: unknown) => string): Column[] {
  if (types.isMap(data) || types.isSet(data)) {
    const values: Column = ["Values", Array.from(data.values(), show)];
    const indices: Column = ["(iteration index)", values[1].map((_, index) => show(index))];
    return types.isMap(data) ? [indices, ["Key", Array.from(data.keys(), show)], values] : [indices, values];
  }
  const fields: Record<string, Column[1]> = Object.create(null);
  const primitives: Column[1] = [];
  Object.values(data).forEach((row, index) => {
    if (!chosen && !isObject(row)) {
      primitives[index] = show(row);
      return;
    }
    for (const key of chosen ?? Object.keys(row)) {
      (fields[key] ??= [])[index] = isObject(row) && Object.hasOwn(row, key) ? show(row[key]) : "";
    }
  });
  const columns: Column[] = [["(index)", Object.keys(data)], ...Object.entries(fields)];
  return primitives.length > 0 ? [...columns, ["Values", primitives]] : columns;
}

export function drawTable(data: object, chosen: string[] | undefined, options: InspectOptions | undefined): string {
  if (chosen !== undefined && !Array.isArray(chosen)) {
    throw invalidType("properties", "an instance of Array", chosen);
  }
  function show(value: unknown): string {
    const isLarge =
      typeof value === "object" && value !== null && !Array.isArray(value) && Object.keys(value).length > 2;
    return inspect(value, { depth: isLarge ? -1 : 0, maxArrayLength: 3, breakLength: Infinity, ...options });
  }

  const columns = columnsOf(data, chosen, show).map(([heading, cells]) => [heading, ...cells]);
  const widths = columns.map((cells) => cells.reduce((most, cell) => Math.max(most, widthOf(cell ?? "")), 0));
  const rule = (left: string, middle: string, right: string): string =>
    left + widths.map((width) => "─".repeat(width + 2)).join(middle) + right;
  const [headings, ...rows] = (columns[0] ?? []).map((_, row) => {
    const cells = columns.map(
      ({ [row]: cell = "" }, column) => cell + " ".repeat((widths[column] ?? 0) - widthOf(cell)),
    );
    return `│ ${cells.join(" │ ")} │`;
  });
  return [rule("┌", "┬", "┐"), headings, rule("├", "┼", "┤"), ...rows, rule("└", "┴", "┘")].join("\n");
}
