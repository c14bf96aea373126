// The site's WebAssembly with no browser, on files of the checkout.

import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { load } from "../../site/program.js";

export const ROOT = fileURLToPath(new URL("../../../../", import.meta.url));
export const SITE = process.env.SITE ?? join(ROOT, "target/site/out");
export const CODE = readFileSync(join(SITE, "relayc.wasm"));

/** Gives a function that runs a frame with some requests, and gives all that is known by then. */
export async function inspect(file, images = []) {
  const latest = {};
  const relayc = await load(CODE, (message) => {
    if (message.type === "stopped") throw new Error(message.text);
    Object.assign(latest, JSON.parse(message.update));
  });
  for (const folder of ["examples", "bench/workloads"]) {
    const names = readdirSync(join(ROOT, folder), { recursive: true });
    for (const name of names.filter((it) => /\.(relay|asm|hex)$/.test(it))) {
      relayc.put(join(folder, name), readFileSync(join(ROOT, folder, name)));
    }
  }
  relayc.obey({ type: "inspect", file, load: images, speed: 0 });
  return (...requests) => {
    relayc.obey({
      type: "frame",
      requests: requests.map((it) => JSON.stringify(it)),
      is_ready: true,
    });
    return latest;
  };
}
