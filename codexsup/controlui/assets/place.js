// Keeps the reader's place: what is scrolled to, and what has the focus.

import { all, on, one, touch } from "./dom.js";
import { dialog } from "./forms.js";
import { live } from "./live.js";
import { recall, remember } from "./memory.js";

const [scroller] = all(".scroller", HTMLElement);
const [lists] = all("#lists", HTMLElement);
const draft = one("#draft", HTMLTextAreaElement);
const search = one("#search", HTMLInputElement);

// The page scrolls inside itself, and is filled late, so the browser cannot put it back.
const returned = performance.getEntriesByType("navigation").some((entry) => "type" in entry && entry.type !== "navigate");
let wanted = returned ? recall(`place ${location.href}`, 0) : 0;
let sought = !returned;

function restore() {
  if (wanted) scroller.scrollTop = wanted;
  if (Math.abs(scroller.scrollTop - wanted) < 2) wanted = 0;
  const found = sought && one(".found", HTMLElement, scroller);
  if (!found) return;
  found.scrollIntoView({ block: "start" });
  // The blocks around it find their true heights only once they are near.
  requestAnimationFrame(() => requestAnimationFrame(() => found.scrollIntoView({ block: "start" })));
}

for (const type of ["wheel", "pointerdown", "keydown"]) addEventListener(type, () => ((wanted = 0), (sought = false)), { passive: true });
addEventListener("pagehide", () => {
  remember(`place ${location.href}`, scroller.scrollTop);
  remember("sidebar", lists.scrollTop);
});
lists.scrollTop = recall("sidebar", 0);

/** @type {Element | null} */
let focused = null;

/** Gives the focus a home when what had it has gone. That is never a control, which a second key would press. */
function keepFocus() {
  if (focused && !focused.checkVisibility() && !dialog.open) scroller.focus({ preventScroll: true });
}

document.addEventListener("focusin", () => (focused = document.activeElement));
dialog.addEventListener("close", keepFocus);
on("click", "button", () => setTimeout(keepFocus));
live.addEventListener("patched", () => {
  restore();
  keepFocus();
});

on("click", ".skip", (_, event) => {
  event.preventDefault();
  one("main", HTMLElement)?.focus();
});

on("keydown", "#search", (_, event) => {
  const first = (event.key === "Enter" || event.key === "ArrowDown") && !event.isComposing && one(".row .title", HTMLElement, scroller);
  if (!first) return;
  event.preventDefault();
  first.focus();
});

on("keydown", "body", (_, event) => {
  const { key, target } = event;
  if (dialog.open || !(target instanceof HTMLElement)) return;
  const typing = target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  const toSearch = key === "k" && (event.ctrlKey || event.metaKey);
  if (toSearch || (key === "/" && !typing && !event.ctrlKey && !event.metaKey)) {
    event.preventDefault();
    if (draft && !toSearch) draft.focus();
    else if (search) search.focus(), search.select();
    else location.assign("./#search");
    return;
  }
  // The keys that scroll the page do so from the draft and the heading too.
  const page = scroller.clientHeight * 0.9;
  const ends = typing && (target !== draft || draft.value) ? {} : { Home: -scroller.scrollHeight, End: scroller.scrollHeight };
  const distance = new Map(Object.entries({ PageUp: -page, PageDown: page, ...ends })).get(key);
  if (distance && !target.closest("#sidebar, select, pre")) {
    event.preventDefault();
    scroller.scrollBy(0, distance);
  }
});

restore();
if (location.hash === "#search") search?.focus();
else (draft && !touch ? draft : scroller).focus({ preventScroll: true });
