// A project is a problem file with the files that it names: an example, perhaps edited, or the user's own.

import * as v from "valibot";
import type { TextFile } from "../engine/protocol";
import { type Project, ProjectSchema } from "./schemas";
import { forget, keysUnder, load, save } from "./store";

/** How many seconds any run of a link's problem may take. */
export const LINK_LIMIT = 10;
const FIRST = "queens-8.toml";

const sources = import.meta.glob<string>(
  ["../../../examples/**/*.{toml,xml,csv,txt}", "!**/experiments/**", "!**/own/**"],
  {
    query: "?raw",
    import: "default",
    eager: true,
  },
);

function readExample(path: string): Project {
  const folder = path.slice(0, path.lastIndexOf("/") + 1);
  const isNamed = (other: string): boolean =>
    other.startsWith(folder) && sources[path].includes(`"${other.slice(folder.length)}"`);
  const paths = [path, ...Object.keys(sources).filter(isNamed)];
  const files = paths.map((own) => ({ name: own.slice(folder.length), text: sources[own] }));
  return { name: files[0].name, files, isLimited: false };
}

const problemFiles = Object.keys(sources).filter((path) => /\.(toml|xml)$/.test(path));
const examples = new Map(problemFiles.map(readExample).map((project) => [project.name, project]));

export const exampleNames = [...examples.keys()].sort();
export const ownNames = (): string[] =>
  keysUnder("project/")
    .filter((name) => !examples.has(name))
    .sort();
export const isExample = (name: string): boolean => examples.has(name);
export const limitOf = (project: Project): number | undefined => (project.isLimited ? LINK_LIMIT : undefined);

const find = (name: string): Project | undefined =>
  load(`project/${name}`, ProjectSchema) ?? structuredClone(examples.get(name));

export function current(): Project {
  return find(load("current", v.string()) ?? FIRST) ?? (find(FIRST) as Project);
}

export function choose(name: string): void {
  save("current", name);
}

export function keep(project: Project): void {
  save(`project/${project.name}`, project);
}

/** An example is then as it was at first. */
export function discard(name: string): void {
  forget(`project/${name}`);
}

/** Makes `files` the current project, under a name that takes nothing away from the user. */
export function adopt(wanted: string, files: TextFile[], isLimited: boolean): void {
  for (let copy = 1; ; copy++) {
    const name = copy === 1 ? wanted : `${wanted} (${copy})`;
    const other = find(name);
    if (other && JSON.stringify(other.files) !== JSON.stringify(files)) continue;
    if (!other || isLimited) keep({ name, files, isLimited });
    return choose(name);
  }
}
