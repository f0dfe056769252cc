// Keeps the page in step with the server, and knows when it is not.

import { one } from "./dom.js";
import { morph, morphChildren, parse } from "./morph.js";

/** @typedef {{op: "title" | "fill" | "put" | "keep" | "beat", id: string, html: string, before: string, ids: string[]}} Patch */

/** The server sends a beat every 10 s. */
const longestSilence = 25_000;

/** Fires "patched" after each change, and "lost" and "back" as the server goes and returns. */
export const live = new EventTarget();

const log = one("#log", HTMLElement);

/** @param {Patch} patch */
function apply({ op, id, html, before, ids }) {
  const target = id ? document.getElementById(id) : null;
  if (op === "title") document.body.dataset.title = id;
  if (op === "fill" && target) morphChildren(target, parse(html));
  if (op === "put") {
    const [block] = parse(html).children;
    if (target) morph(target, block);
    else log?.insertBefore(block, before ? document.getElementById(before) : null);
  }
  if (op === "keep") {
    const kept = new Set(ids);
    for (const block of [...(log?.children ?? [])]) if (!kept.has(block.id)) block.remove();
  }
}

/** @type {WebSocket} */
let socket;
let failures = 0;
let silence = 0;

export const offline = () => document.body.hasAttribute("data-offline");

/** @param {boolean} away */
function setOffline(away) {
  if (away === offline()) return;
  document.body.toggleAttribute("data-offline", away);
  live.dispatchEvent(new Event(away ? "lost" : "back"));
}

function awaitBeat() {
  clearTimeout(silence);
  silence = setTimeout(() => {
    setOffline(true);
    reconnect();
  }, longestSilence);
}

async function reconnect() {
  clearTimeout(silence);
  socket.onclose = socket.onmessage = null;
  socket.close();
  // A socket cannot tell a refusal from a server that is down. The draft outlives the reload.
  const answer = await fetch("live", { method: "HEAD", redirect: "manual", signal: AbortSignal.timeout(3000) }).catch(() => undefined);
  if (answer && (answer.status === 401 || answer.type === "opaqueredirect")) return location.reload();
  if (!answer || failures) setOffline(true);
  setTimeout(connect, Math.min(200 * 2 ** failures++, 3000));
}

export function connect() {
  const address = new URL(`live${location.search}`, location.href);
  const asked = location.search;
  address.searchParams.set("page", document.body.dataset.page ?? "");
  address.protocol = address.protocol.replace("http", "ws");
  socket = new WebSocket(address);
  socket.onopen = () => location.search === asked || reconcile();
  socket.onclose = reconnect;
  socket.onmessage = (message) => {
    failures = 0;
    awaitBeat();
    /** @type {Patch[]} */ (JSON.parse(message.data)).forEach(apply);
    setOffline(false);
    live.dispatchEvent(new Event("patched"));
  };
  awaitBeat();
}

/** Tells the server the page's address, which has it read afresh. */
export function reconcile() {
  if (socket.readyState === WebSocket.OPEN) socket.send(location.search.slice(1));
}

/** @param {string} address */
export function goInPlace(address) {
  history.replaceState(null, "", address);
  reconcile();
}
