// Puts a script in a link's fragment, which a browser never sends to the host.

import { exampleNamed } from "./gallery.js";

const PREFIX = "#script=";
const MAX_BYTES = 2 ** 20;

/** @typedef {import("./scripts.js").Script} Script */

/** @param {Script} script */
export async function linkTo({ file, text, args }) {
  const json = new Blob([JSON.stringify({ file, text, args })]);
  if (json.size > MAX_BYTES) throw new Error("a script of over 1 MiB does not fit in a link");
  const packed = new Response(json.stream().pipeThrough(new CompressionStream("deflate")));
  const bytes = new Uint8Array(await packed.arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const safe = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return new URL(PREFIX + safe, location.href).href;
}

/** A short link could otherwise unpack to gigabytes. */
function sizeLimit() {
  let size = 0;
  return new TransformStream({
    transform(chunk, controller) {
      if ((size += chunk.length) > MAX_BYTES) throw new RangeError();
      controller.enqueue(chunk);
    },
  });
}

/**
 * @param {string} fragment
 * @returns {Promise<Script | undefined>}
 */
export async function scriptIn(fragment) {
  if (!fragment.startsWith(PREFIX)) return undefined;
  try {
    const base64 = fragment.slice(PREFIX.length).replaceAll("-", "+").replaceAll("_", "/");
    const packed = new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]);
    const stream = packed.stream().pipeThrough(new DecompressionStream("deflate"));
    const { file, text, args } = await new Response(stream.pipeThrough(sizeLimit())).json();
    if (typeof text !== "string" || typeof args !== "string") throw new TypeError();
    return { file: exampleNamed(file)?.file ?? "script.js", text, args };
  } catch (cause) {
    throw new Error("the script in this link is cut short, damaged or too long", { cause });
  }
}
