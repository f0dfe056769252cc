// What a tab keeps across its pages: drafts, a selection, places. All of it
// belongs to one visitor, and goes when they sign out in any tab.

import { dropAllFiles } from "./files.js";

const prefix = "codexsup ";
const signOuts = `${prefix}sign-outs`;
const owner = () => `${document.body.dataset.visitor} ${localStorage.getItem(signOuts)}`;
const openedBy = owner();

/**
 * @template T
 * @param {string} name
 * @param {T} otherwise
 * @returns {T}
 */
export const recall = (name, otherwise) => JSON.parse(sessionStorage.getItem(prefix + name) ?? "null") ?? otherwise;

/** @param {string} name @param {unknown} value */
export function remember(name, value) {
  if (owner() !== openedBy) return;
  try {
    sessionStorage.setItem(prefix + name, JSON.stringify(value));
  } catch {
    // The storage is full, and the page still has the value.
  }
}

function forgetOthers() {
  if (recall("owner", "") === owner()) return;
  for (const name of Object.keys(sessionStorage)) if (name.startsWith(prefix)) sessionStorage.removeItem(name);
  remember("owner", openedBy);
}

/** Has every tab of this browser forget. */
export function forgetEverywhere() {
  localStorage.setItem(signOuts, String(Date.now()));
  forgetOthers();
  return dropAllFiles();
}

addEventListener("storage", forgetOthers);
addEventListener("pagehide", forgetOthers);
forgetOthers();
