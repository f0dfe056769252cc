// The server renders everything. The scripts keep the page in step with it over
// a WebSocket, post its forms and guard what the reader has typed.

import "./attention.js";
import { all, on, one } from "./dom.js";
import "./draft.js";
import { fieldsOf, watchers } from "./forms.js";
import { connect, goInPlace, reconcile } from "./live.js";
import { forgetEverywhere } from "./memory.js";
import "./place.js";
import "./selection.js";
import { say } from "./toast.js";

on("click", "summary", (summary) => summary.parentElement?.toggleAttribute("data-toggled", true));

on("click", "a[data-in-place]", (link, event) => {
  event.preventDefault();
  goInPlace(link.getAttribute("href") ?? "");
});

on("click", "[data-copy]", async (button) => {
  try {
    await navigator.clipboard.writeText(all("pre", HTMLElement, button.closest("figure"))[0].textContent ?? "");
    say("Copied.");
  } catch {
    say("The browser did not allow copying.");
  }
});

on("click", ".menu :is(a, button)", (item) => setTimeout(() => one(".menu:popover-open", HTMLElement, item.closest("header"))?.hidePopover()));

on("input", "#filter", (form) => {
  if (form instanceof HTMLFormElement) goInPlace(`./?${new URLSearchParams([...fieldsOf(form)].filter(([, value]) => value))}`);
});

// This cannot wait for the answer, since the end of the session reloads the page.
watchers.push(({ action, preparations }) => void (action === "signout" && preparations.push(forgetEverywhere())));

addEventListener("focus", reconcile);
document.addEventListener("visibilitychange", () => document.hidden || reconcile());
connect();
