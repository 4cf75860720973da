// Files from and to the user's disk.

import { html } from "../dom";
import type { TextFile } from "../engine/protocol";

const MOST_MEGABYTES = 32;

/** The endings of files that state a problem. Any other file is data for one. */
export const isProblem = ({ name }: TextFile): boolean => /\.(toml|fzn|sdk|ss|sdm|col|non|nonpack|xml)$/i.test(name);

export async function read(file: File): Promise<TextFile> {
  const { name, size } = file;
  if (size > MOST_MEGABYTES << 20) throw new Error(`${name} is larger than the limit of ${MOST_MEGABYTES} MB.`);
  // Unlike `file.text()`, this follows a byte-order mark.
  const text = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.addEventListener("load", () => resolve(reader.result as string));
    reader.addEventListener("error", () => reject(new Error(`${name} can't be read.`)));
    reader.readAsText(file);
  });
  if (text.includes("\0"))
    throw new Error(`${name} is not a text file. Save a spreadsheet as CSV, and unpack a compressed file.`);
  return { name, text };
}

export function download({ name, text }: TextFile): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
