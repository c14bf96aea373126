// Finding the server again. Anyone could be listening on its port while it is down, so no secret is
// sent and nothing is loaded until the answer proves that it knows the secret. See `handover.rs`.

import { box } from "./dom.js";

const RETRY_MS = 500;
const WAITING =
  "Start it again as before, and this page comes back by itself. " +
  "If it does not, open the address that relayc prints.";
const REPLACED = "This page cannot come back by itself. Open the address that relayc prints.";

const secret = new URLSearchParams(location.search).get("secret");
const nextSecret = fetch(`/next-secret${location.search}`)
  .then((response) => (response.ok ? response.text() : null))
  .catch(() => null);

/** @param {boolean} hadWorked Otherwise, loading the same address again would not help. */
export async function reconnect(hadWorked) {
  box("offline-text").textContent = WAITING;
  box("offline").hidden = false;
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
  document.querySelectorAll("header, nav, aside").forEach((it) => it.setAttribute("inert", ""));
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    const address = await provenAddress(hadWorked ? secret : null).catch(() => undefined);
    if (address) return location.replace(address);
    box("offline-text").textContent = address === null ? REPLACED : WAITING;
  }
}

/**
 * It is null if the answer proves nothing, and fails if there is none.
 * @param {string | null} ownSecret
 */
async function provenAddress(ownSecret) {
  const challenge = hex(crypto.getRandomValues(new Uint8Array(16)));
  const response = await fetch(`/proof?${challenge}`, { referrerPolicy: "no-referrer" });
  const [port, proof] = (await response.text()).split(" ");
  for (const known of [ownSecret, await nextSecret].filter(Boolean)) {
    const claim = new TextEncoder().encode(`${challenge} ${port} ${known}`);
    if (proof === hex(new Uint8Array(await crypto.subtle.digest("SHA-1", claim)))) {
      return `http://${location.hostname}:${port}/?secret=${known}`;
    }
  }
  return null;
}

/** @param {Uint8Array} bytes */
function hex(bytes) {
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}
