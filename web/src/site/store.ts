// Keeps work across reloads. What the browser refuses to keep lasts as long as the page, and the user is told.

import * as v from "valibot";
import { notify } from "./notice";

/** With the version of the format. */
const PREFIX = "csp/1/";
const unsaved = new Map<string, string>();

window.addEventListener("beforeunload", (event) => {
  if (unsaved.size > 0) event.preventDefault();
});

/** Storage throws at any touch where the user has blocked it. */
function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

export function load<Schema extends v.GenericSchema>(key: string, schema: Schema): v.InferOutput<Schema> | undefined {
  return attempt(() => v.parse(schema, JSON.parse(unsaved.get(key) ?? localStorage.getItem(PREFIX + key) ?? "")));
}

export function save(key: string, value: unknown): void {
  const text = JSON.stringify(value);
  try {
    localStorage.setItem(PREFIX + key, text);
    unsaved.delete(key);
  } catch {
    if (!unsaved.has(key))
      notify("The browser can't keep this work, so a reload would lose it. Use “Save file” to keep it.");
    unsaved.set(key, text);
  }
}

export function forget(key: string): void {
  unsaved.delete(key);
  attempt(() => localStorage.removeItem(PREFIX + key));
}

/** The rest of each key that starts so. */
export function keysUnder(start: string): string[] {
  const stored = attempt(() => Object.keys(localStorage)) ?? [];
  const keys = new Set([...stored, ...[...unsaved.keys()].map((key) => PREFIX + key)]);
  return [...keys].filter((key) => key.startsWith(PREFIX + start)).map((key) => key.slice((PREFIX + start).length));
}
