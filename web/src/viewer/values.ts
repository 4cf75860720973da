// Sets of values, as sorted ranges.

import type { Value, Variable } from "./format";

export type Values = readonly (readonly [bigint, bigint])[];

export function readValues(ends: Value[]): Values {
  const ranges: [bigint, bigint][] = [];
  for (let at = 0; at < ends.length; at += 2) ranges.push([BigInt(ends[at]), BigInt(ends.at(at + 1) ?? ends[at])]);
  return ranges;
}

export function without(values: Values, removed: Values): Values {
  const left: [bigint, bigint][] = [];
  let next = 0;
  for (const [first, last] of values) {
    let from = first;
    while (next < removed.length && removed[next][1] < from) next++;
    for (let at = next; at < removed.length && removed[at][0] <= last; at++) {
      if (removed[at][0] > from) left.push([from, removed[at][0] - 1n]);
      from = removed[at][1] + 1n;
    }
    if (from <= last) left.push([from, last]);
  }
  return left;
}

export const has = (values: Values, value: bigint): boolean =>
  values.some(([first, last]) => first <= value && value <= last);

export const size = (values: Values): bigint => values.reduce((sum, [first, last]) => sum + last - first + 1n, 0n);

export const only = (values: Values): bigint | undefined => (size(values) === 1n ? values[0][0] : undefined);

export function* each(values: Values): Generator<bigint> {
  for (const [first, last] of values) for (let value = first; value <= last; value++) yield value;
}

export const word = (value: bigint, variable: Variable): string => variable.words[String(value)] ?? String(value);

const MOST_PARTS = 12;

export function spell(values: Values, variable: Variable): string {
  const parts = values.slice(0, MOST_PARTS + 1).flatMap(([first, last]) => {
    const longestListed = String(first) in variable.words ? 6n : 1n;
    if (last - first > longestListed) return [`${word(first, variable)}..${word(last, variable)}`];
    return [...each([[first, last]])].map((value) => word(value, variable));
  });
  return parts.slice(0, MOST_PARTS).join(", ") + (parts.length > MOST_PARTS ? ", …" : "");
}
