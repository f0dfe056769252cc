// A passing word at the top of the page.

import { all } from "./dom.js";
import { recall, remember } from "./memory.js";
import { parse } from "./morph.js";

const [toast] = all("#toast", HTMLElement);
let timer = 0;

/** @param {Node | string} content */
export function say(content) {
  toast.replaceChildren(content);
  clearTimeout(timer);
  // One with a button, such as Undo, stays until it is used or dismissed.
  if (!toast.querySelector("button")) timer = setTimeout(() => toast.replaceChildren(), 4000 + 50 * toast.innerText.length);
}

/** @param {string} html */
export const sayOnNextPage = (html) => remember("toast", html);

say(parse(recall("toast", "")));
remember("toast", "");
