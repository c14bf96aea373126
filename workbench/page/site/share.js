// A link that carries a circuit. All of it is after the `#`, which a browser sends to no host.

/** @import {Circuit} from "./examples.js" */
import { deflateSync, inflateSync, strFromU8 } from "fflate";
import { circuitOf, queryOf } from "./examples.js";
import { areEqual, encoded, own, read, write } from "./store.js";

const START = "#1:";
/** Longer links are cut by some programs that carry them. */
const LONGEST = 16_000;
const MOST_BYTES = 1 << 20;

/**
 * It fails with a sentence for the user.
 * @param {Circuit} circuit @param {string[]} paths Of all the files that it reads.
 */
export function linkTo(circuit, paths) {
  const files = paths.map((path) => [path, strFromU8(read(path) ?? new Uint8Array(), true)]);
  const page = new URL("playground.html", location.href).href;
  const contents = encoded(JSON.stringify([queryOf(circuit), files]));
  const digits = btoa(strFromU8(deflateSync(contents, { level: 9 }), true));
  if (digits.length > LONGEST || contents.length >= MOST_BYTES) {
    throw new Error("This circuit is too large for a link. Export it from Files.");
  }
  return page + START + digits.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/**
 * Puts the files of a link in a folder of their own, so that they replace none.
 * @param {string} fragment @returns {Promise<Circuit>}
 */
export async function unpack(fragment) {
  const bytes = (/** @type {string} */ text) => Uint8Array.from(text, (it) => it.charCodeAt(0));
  if (!fragment.startsWith(START)) throw new Error("it is of another version");
  const packed = bytes(
    atob(fragment.slice(START.length).replaceAll("-", "+").replaceAll("_", "/")),
  );
  const text = strFromU8(inflateSync(packed, { out: new Uint8Array(MOST_BYTES) }));
  const [query, files] = /** @type {[string, [string, string][]]} */ (JSON.parse(text));
  const circuit = circuitOf(query);
  if (!circuit || files.some(([path]) => path.split("/").some((it) => /^\.*$/.test(it)))) {
    throw new Error("it names no circuit");
  }
  let number = 1;
  const within = (/** @type {string} */ path) => `shared-${number}/${path}`;
  const isTaken = () => [...own.keys()].some((path) => path.startsWith(within("")));
  const isThere = () => files.every(([path, it]) => areEqual(read(within(path)), bytes(it)));
  while (isTaken() && !isThere()) number += 1;
  await Promise.all(files.map(([path, it]) => write(within(path), bytes(it))));
  const load = circuit.load?.map((it) => it.replace("=", `=${within("")}`));
  return { ...circuit, file: within(circuit.file), load };
}
