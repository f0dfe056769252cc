// Posts every form, and does what the server answers.

import { all, on, one } from "./dom.js";
import { live, offline } from "./live.js";
import { morphChildren, parse } from "./morph.js";
import { say, sayOnNextPage } from "./toast.js";

/** @typedef {{go?: string, draft?: string, dialog?: string, again?: boolean, toast?: string, error?: string}} Outcome */
/**
 * @typedef {object} Post
 * @property {string} action
 * @property {HTMLFormElement} form
 * @property {URLSearchParams} fields
 * @property {Promise<void>[]} preparations
 * @property {boolean} [arrived] The page has seen its effect, so it has not failed even if its answer is lost.
 */
/** @typedef {(post: Post) => void | ((outcome: Outcome) => void)} Watcher */

/** How long requests take no answer after one has come or gone, so that none is answered unseen. */
const settlingTime = 1000;

export const [dialog] = all("#dialog", HTMLDialogElement);

/**
 * Each may add to a post's fields, at once or in a preparation that the post waits
 * for, and return what to do if it succeeds.
 * @type {Watcher[]}
 */
export const watchers = [];

/** @param {HTMLFormElement} form @param {HTMLElement | null} [button] */
export const fieldsOf = (form, button) =>
  new URLSearchParams([...new FormData(form, button)].map(([name, value]) => [name, String(value)]));

/**
 * @param {Post} post
 * @returns {Promise<Outcome>}
 */
async function send({ action, form, fields, preparations }) {
  await Promise.all(preparations);
  // A file is the body by itself, so that the server can take it in as it comes.
  const file = one("[type=file][data-body]", HTMLInputElement, form)?.files?.[0];
  return fetch(file ? `${action}?${fields}` : action, { method: "POST", body: file?.slice(0, file.size, "application/octet-stream") ?? fields })
    .then((answer) => answer.json())
    .catch(() => ({ error: "The server did not answer. Try again when it is back." }));
}

/**
 * The problems that are shown, each with the button that met it and whether
 * that has been unavailable since.
 * @type {Map<HTMLElement, {button: HTMLElement | null, blocked: boolean}>}
 */
const problems = new Map();

/** @param {ParentNode} within */
export function clearProblems(within) {
  for (const problem of all("[data-problem]", HTMLElement, within)) if (problems.delete(problem)) problem.replaceChildren();
}

/** @param {HTMLFormElement} form @param {HTMLElement | null} button @param {boolean} [stop] */
async function submit(form, button, stop) {
  /** @type {Post} */
  const post = { action: button?.getAttribute("formaction") ?? form.getAttribute("action") ?? "", form, fields: fieldsOf(form, button), preparations: [] };
  if (stop) post.fields.set("stop", "1");
  const successes = watchers.map((watch) => watch(post));
  clearProblems(form);
  button?.toggleAttribute("data-posting", true);
  const outcome = await send(post);
  button?.removeAttribute("data-posting");

  if (outcome.error && !post.arrived) {
    const problem = one("[data-problem]", HTMLElement, form);
    if (!problem || !form.checkVisibility()) return say(parse(outcome.error));
    problem.replaceChildren(parse(outcome.error));
    problems.set(problem, { button, blocked: Boolean(button?.ariaDisabled) });
    return;
  }
  for (const succeed of successes) succeed?.(outcome);
  if (outcome.again) {
    morphChildren(dialog, parse(outcome.dialog ?? ""));
    return submit(form, button, !dialog.open);
  }
  if (dialog.contains(button)) dialog.close();
  if (button?.closest("#toast")) say("");
  // A dialog or a step may have mended what a problem was about.
  if (button?.closest("dialog, [data-problem]")) clearProblems(document);
  if (outcome.dialog) {
    dialog.replaceChildren(parse(outcome.dialog));
    dialog.showModal();
  }
  if (outcome.go) {
    sayOnNextPage(outcome.toast ?? "");
    location.assign(outcome.go);
  } else if (outcome.toast) say(parse(outcome.toast));
}

on("submit", "form", (form, event) => {
  event.preventDefault();
  if (form instanceof HTMLFormElement && form.method === "post" && !event.submitter?.hasAttribute("data-posting") && !form.querySelector("footer [data-posting]")) {
    submit(form, event.submitter);
  }
});

// This runs before every other handler of a click.
document.addEventListener(
  "click",
  (event) => {
    const control = event.target instanceof Element && event.target.closest("a, button, input");
    if (!(control instanceof HTMLElement)) return;
    // The second half of a double click was not aimed at what it hits.
    if (control.matches("button") && (event.detail > 1 || control.closest("[data-settling]"))) event.preventDefault();
    else if (control.ariaDisabled) {
      event.preventDefault();
      say(control.title);
    } else if (control.matches("form[method=post] button:not([type])") && offline()) {
      event.preventDefault();
      say("The server is out of reach. Try again when it is back.");
    }
  },
  true,
);

on("click", "#dialog [data-dismiss]", () => dialog.close());
on("click", "#toast [data-dismiss]", () => say(""));

let requests = "";
let settling = 0;

live.addEventListener("patched", () => {
  for (const [problem, met] of problems) {
    if (met.button?.ariaDisabled) met.blocked = true;
    else if (met.blocked && problem.parentElement) clearProblems(problem.parentElement);
  }
  const cards = all("[data-request]", HTMLElement);
  const now = cards.map((card) => card.dataset.request).join();
  if (now === requests) return;
  requests = now;
  for (const card of cards) card.toggleAttribute("data-settling", true);
  clearTimeout(settling);
  // A card may have lost its request meanwhile, and still have other buttons.
  settling = setTimeout(() => all("[data-settling]", HTMLElement).forEach((card) => card.removeAttribute("data-settling")), settlingTime);
});

live.addEventListener("back", () => clearProblems(document));
