// The selected threads. They stay selected when a search, a new row or another
// page takes them out of sight.

import { all, on, one } from "./dom.js";
import { watchers } from "./forms.js";
import { live } from "./live.js";
import { recall, remember } from "./memory.js";

const bar = one("#selection", HTMLFormElement);

/** Each thread's value for the form, by its host and id. */
const picked = new Map(recall("selection", /** @type {[string, string][]} */ ([])));

/** @param {ParentNode | null} [within] */
const boxes = (within) => all("[data-pick]:not([aria-disabled])", HTMLInputElement, within);

/** @param {HTMLInputElement} box @param {boolean} wanted */
const pick = (box, wanted) => (wanted ? picked.set(box.dataset.pick ?? "", box.value) : picked.delete(box.dataset.pick ?? ""));

function show() {
  remember("selection", [...picked]);
  if (!bar) return;
  const shown = all("[data-pick]", HTMLInputElement);
  for (const box of shown) box.checked = picked.has(box.dataset.pick ?? "");
  for (const box of all("[data-all]", HTMLInputElement)) {
    const rows = boxes(box.closest("section"));
    box.checked = rows.length > 0 && rows.every((row) => row.checked);
    box.indeterminate = !box.checked && rows.some((row) => row.checked);
  }
  const unseen = picked.size - new Set(shown.filter((box) => box.checked).map((box) => box.dataset.pick)).size;
  bar.hidden = !picked.size;
  all("output", HTMLOutputElement, bar)[0].value = `${picked.size} selected${unseen ? `, ${unseen} not shown` : ""}`;
}

function clear() {
  picked.clear();
  show();
}

on("change", "[data-pick], [data-all]", (box) => {
  if (!(box instanceof HTMLInputElement)) return;
  for (const row of box.matches("[data-all]") ? boxes(box.closest("section")) : [box]) pick(row, box.checked);
  show();
});
on("click", "#unselect", clear);

watchers.push(({ action, form, fields }) => {
  if (form === bar) for (const value of picked.values()) fields.append("pick", value);
  if (action === "archive" && bar) return clear;
});
live.addEventListener("patched", show);
show();
