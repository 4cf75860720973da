// The shapes of what is stored, and of what links hold. Neither is trusted.

import * as v from "valibot";

export const SIDES = { least: 1, most: 20 };

const between = (least: number, most: number) => v.pipe(v.number(), v.integer(), v.minValue(least), v.maxValue(most));
const squares = v.pipe(v.array(between(0, SIDES.most ** 2)), v.maxLength(SIDES.most ** 2));

export const BoardSchema = v.pipe(
  v.object({ n: between(SIDES.least, SIDES.most), queens: squares, blocked: squares }),
  v.check(({ n, queens, blocked }) => [...queens, ...blocked].every((square) => square < n * n)),
);

export const MOST_FILES = 100;
const name = v.pipe(v.string(), v.nonEmpty(), v.maxLength(300));
const files = v.pipe(v.array(v.object({ name, text: v.string() })), v.minLength(1), v.maxLength(MOST_FILES));

/** One that `isLimited` came from a link. */
export const ProjectSchema = v.object({ name, files, isLimited: v.boolean() });
export type Project = v.InferOutput<typeof ProjectSchema>;

/** Keys of `[search]`. An empty one is left as the file has it. */
const text = v.optional(v.string(), "");
export const SettingsSchema = v.object({
  propagation: text,
  variable_order: text,
  formula: text,
  value_order: text,
  branching: text,
  learning: text,
  goal: text,
});
export type Settings = v.InferOutput<typeof SettingsSchema>;

export const LinkSchema = v.object({
  board: v.optional(BoardSchema),
  lesson: v.optional(between(0, 100)),
  project: v.optional(v.object({ name, files })),
  watch: v.optional(SettingsSchema),
  compare: v.optional(v.tuple([SettingsSchema, SettingsSchema])),
});
export type Link = v.InferOutput<typeof LinkSchema>;
