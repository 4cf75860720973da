// A link holds its work after the `#`, compressed, so no server ever sees it.

import * as v from "valibot";
import { type Link, LinkSchema } from "./schemas";

const VERSION = "1.";
/** Of the JSON. A few kilobytes of link could otherwise unpack to gigabytes. */
const MOST_BYTES = 1 << 20;
const TOO_LARGE = "A link holds at most 1 MB of text.";

export async function encode(link: Link): Promise<string> {
  const json = new Blob([JSON.stringify(link)]);
  if (json.size > MOST_BYTES) throw new Error(`${TOO_LARGE} Send the files instead.`);
  const packed = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const letters = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  return VERSION + letters.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export async function decode(text: string): Promise<Link> {
  if (!text.startsWith(VERSION)) throw new Error("This link is from a newer playground, or is damaged.");
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > MOST_BYTES) controller.error();
      else controller.enqueue(chunk);
    },
  });
  try {
    const letters = atob(text.slice(VERSION.length).replaceAll("-", "+").replaceAll("_", "/"));
    const packed = new Blob([Uint8Array.from(letters, (letter) => letter.charCodeAt(0))]);
    const unpacked = packed.stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit);
    return v.parse(LinkSchema, await new Response(unpacked).json());
  } catch (cause) {
    throw new Error(size > MOST_BYTES ? TOO_LARGE : "This link is damaged. It may have been cut short.", { cause });
  }
}
