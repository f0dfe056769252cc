// Guards what is typed into a Chat until the server has taken it.

import { one, touch } from "./dom.js";
import { clearProblems, watchers } from "./forms.js";
import { attached, contentsOf, detach, onImages } from "./images.js";
import { live } from "./live.js";
import { recall, remember } from "./memory.js";

/** @typedef {{text: string, images: string[], once: string}} Draft */
/** @typedef {Draft & {post?: import("./forms.js").Post}} Sent */

const box = one("#draft", HTMLTextAreaElement);

/** @param {string} address */
const nameAt = (address) => `draft ${new URL(address, location.href).searchParams.get("key")}`;

/**
 * A draft keeps its idempotency key until it changes, so sending it again after
 * a lost answer runs no second turn.
 * @param {string} text
 * @param {string[]} images
 * @param {string} address
 * @returns {Draft}
 */
function keep(text, images, address) {
  const kept = { text, images, once: crypto.getRandomValues(new BigUint64Array(2)).join("-") };
  remember(nameAt(address), kept);
  return kept;
}

watchers.push(() => ({ go, draft }) => void (go && draft && keep(draft, [], go)));

/** @param {HTMLTextAreaElement} box @param {HTMLFormElement} composer */
function guard(box, composer) {
  /** @type {Draft} */
  let draft = { text: "", images: [], once: "", ...recall(nameAt(location.href), {}) };
  /**
   * What was last sent and is not known to have arrived. A reload may have come in between.
   * @type {Sent | undefined}
   */
  let sent = draft;
  const requireText = () => void (box.required = attached().length === 0);

  function changed() {
    draft = keep(box.value, attached(), location.href);
    requireText();
  }

  /** @param {Sent} message */
  function arrived(message) {
    if (message !== sent) return;
    sent = undefined;
    if (message.post) message.post.arrived = true;
    // What was typed in the meantime stays.
    if (box.value.startsWith(message.text)) box.value = box.value.slice(message.text.length);
    detach(message.images);
    clearProblems(composer);
    document.getElementById("conversation")?.scrollTo(0, 0);
  }

  watchers.push((post) => {
    const { action, form, fields, preparations } = post;
    if (form !== composer) return;
    if (action === "stop") return fields.delete("text");
    const message = (sent = { ...draft, post });
    fields.set("once", `${action}-${message.once}`);
    preparations.push(contentsOf(message.images).then((images) => images.forEach((image) => fields.append("image", image))));
    return () => arrived(message);
  });
  live.addEventListener("patched", () => sent && document.querySelector(`[data-sent="send-${sent.once}"]`) && arrived(sent));

  onImages(composer, draft.images, changed);
  requireText();
  box.value ||= draft.text;
  if (box.value !== draft.text) changed();
  box.addEventListener("input", changed);
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || touch) return;
    event.preventDefault();
    const queue = (event.ctrlKey || event.metaKey) && one("#queue:not(.vacant)", HTMLElement);
    (queue || document.getElementById(event.altKey ? "ask" : "send"))?.click();
  });
}

if (box?.form) guard(box, box.form);
