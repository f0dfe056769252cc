// The server renders everything. This script keeps the page in step with it,
// posts its forms and guards the draft.

/** @typedef {{op: "title" | "fill" | "put" | "keep", id: string, html: string, before: string, ids: string[]}} Patch */
/** @typedef {{go?: string, dialog?: string, toast?: string, error?: string}} Outcome */
/** @typedef {{text: string, once: string}} Draft */

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 * @param {ParentNode | null} [within]
 * @returns {T[]}
 */
const all = (selector, kind, within = document) =>
  [...(within?.querySelectorAll(selector) ?? [])].flatMap((element) => (element instanceof kind ? [element] : []));

const [dialog] = all("#dialog", HTMLDialogElement);
const [toast] = all("#toast", HTMLElement);
const [offline] = all("#offline", HTMLElement);
const [lists] = all("#lists", HTMLElement);
const log = all("#log", HTMLElement).at(0);
const filter = all("#filter", HTMLFormElement).at(0);
const selection = all("#selection", HTMLFormElement).at(0);
const draftBox = all("#draft", HTMLTextAreaElement).at(0);
const touch = matchMedia("(pointer: coarse)").matches;

// Patching

/** @param {string} html */
function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

/** @param {Node} node */
const identity = (node) => `${node.nodeName} ${node instanceof Element ? node.getAttribute("id") : ""}`;

/**
 * Reuses the nodes that are there, which keeps focus, selections and typed text.
 * @param {Element} parent
 * @param {Node} wanted
 */
function morphChildren(parent, wanted) {
  const names = new Set([...wanted.childNodes].map(identity));
  for (const child of [...parent.children]) if (child.hasAttribute("id") && !names.has(identity(child))) child.remove();
  let next = parent.firstChild;
  for (const want of [...wanted.childNodes]) {
    let have = next;
    if (want instanceof Element) while (have && identity(have) !== identity(want)) have = have.nextSibling;
    if (!have || identity(have) !== identity(want)) {
      parent.insertBefore(want, next);
      continue;
    }
    // Moving an element would take its focus, so what stands before it goes behind it.
    while (next && next !== have) {
      /** @type {ChildNode} */
      const passed = next;
      next = passed.nextSibling;
      parent.append(passed);
    }
    next = have.nextSibling;
    morph(have, want);
  }
  while (next?.nextSibling) next.nextSibling.remove();
  next?.remove();
}

/** @param {Node} have @param {Node} want */
function morph(have, want) {
  if (have.isEqualNode(want)) return;
  if (!(have instanceof Element && want instanceof Element)) {
    have.nodeValue = want.nodeValue;
    return;
  }
  if (have.hasAttribute("data-problem")) return;
  for (const name of new Set([...have.getAttributeNames(), ...want.getAttributeNames()])) {
    const value = want.getAttribute(name);
    if (name === "data-toggled" || name === "data-posting" || (name === "open" && have.hasAttribute("data-toggled"))) continue;
    if (value === null) have.removeAttribute(name);
    else if (value !== have.getAttribute(name)) have.setAttribute(name, value);
  }
  morphChildren(have, want);
}

/** @param {Patch} patch */
function apply({ op, id, html, before, ids }) {
  const target = document.getElementById(id);
  if (op === "title") document.title = `${id} · codexsup`;
  if (op === "fill" && target) morphChildren(target, parse(html));
  if (op === "put") {
    const [block] = parse(html).children;
    if (target) morph(target, block);
    else log?.insertBefore(block, document.getElementById(before));
  }
  if (op === "keep") {
    const kept = new Set(ids);
    for (const block of [...(log?.children ?? [])]) if (!kept.has(block.id)) block.remove();
  }
}

// The socket

/** @type {WebSocket} */
let socket;
let failures = 0;

function connect() {
  const address = new URL(`live${location.search}`, location.href);
  const asked = location.search;
  address.searchParams.set("page", document.body.dataset.page ?? "");
  address.protocol = address.protocol.replace("http", "ws");
  socket = new WebSocket(address);
  socket.onopen = () => {
    failures = 0;
    offline.hidden = true;
    if (location.search !== asked) reconcile();
  };
  socket.onmessage = (message) => {
    /** @type {Patch[]} */ (JSON.parse(message.data)).forEach(apply);
    countSelection();
  };
  socket.onclose = async () => {
    if (failures) offline.hidden = false;
    // A socket cannot tell a refusal from a server that is down. The draft outlives the reload.
    const answer = await fetch("live", { method: "HEAD" }).catch(() => undefined);
    if (answer?.status === 401) location.reload();
    else setTimeout(connect, Math.min(200 * 2 ** failures++, 3000));
  };
}

function reconcile() {
  if (socket.readyState === WebSocket.OPEN) socket.send(location.search.slice(1));
}

/** @param {string} address */
function goInPlace(address) {
  history.replaceState(null, "", address);
  reconcile();
}

// Drafts

/** @param {string} address */
const draftName = (address) => `codexsup draft ${new URL(address, location.href).searchParams.get("key")}`;

/**
 * A draft keeps its idempotency key until its text changes, so sending it again
 * after a lost answer runs no second turn.
 * @param {string} text
 * @param {string} address
 * @returns {Draft}
 */
function keepDraft(text, address) {
  const kept = { text, once: crypto.getRandomValues(new BigUint64Array(2)).join("-") };
  try {
    sessionStorage.setItem(draftName(address), JSON.stringify(kept));
  } catch {
    // The storage is full, and the text is still in its box.
  }
  return kept;
}

/** @type {Draft} */
let draft = JSON.parse(sessionStorage.getItem(draftName(location.href)) ?? '{"text": "", "once": ""}');

// Forms

let toastTimer = 0;

/** @param {string} text */
function say(text) {
  toast.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast.replaceChildren(), 4000 + 50 * text.length);
}

/** @param {HTMLFormElement} form @param {HTMLElement | null} [button] */
const fieldsOf = (form, button) =>
  new URLSearchParams([...new FormData(form, button)].map(([name, value]) => [name, String(value)]).filter(([, value]) => value));

/**
 * @param {string} action
 * @param {URLSearchParams} body
 * @returns {Promise<Outcome>}
 */
const post = (action, body) =>
  fetch(action, { method: "POST", body })
    .then((answer) => answer.json())
    .catch(() => ({ error: "The server did not answer. Try again when it is back." }));

/** @param {HTMLFormElement} form @param {HTMLElement | null} button */
async function submit(form, button) {
  const action = button?.getAttribute("formaction") ?? form.getAttribute("action") ?? "";
  const fields = fieldsOf(form, button);
  const sent = form === draftBox?.form && action !== "stop" ? draft : undefined;
  if (sent) fields.set("once", `${action}-${sent.once}`);
  const problem = all("[data-problem]", HTMLElement, form).at(0);
  problem?.replaceChildren();
  button?.toggleAttribute("data-posting", true);
  const outcome = await post(action, fields);
  button?.removeAttribute("data-posting");

  if (outcome.error) {
    if (problem?.isConnected) problem.textContent = outcome.error;
    else say(outcome.error);
    return;
  }
  if (sent && draftBox) {
    // What was typed in the meantime stays.
    if (draftBox.value.startsWith(sent.text)) draftBox.value = draftBox.value.slice(sent.text.length);
    draft = keepDraft(draftBox.value, location.href);
    document.getElementById("conversation")?.scrollTo(0, 0);
  }
  if (action === "signout") for (const name of Object.keys(sessionStorage)) if (name.startsWith("codexsup ")) sessionStorage.removeItem(name);
  if (action === "archive") selection?.reset();
  // An answered form goes away, and would take the focus with it.
  if (action === "answer" && !touch && (form.contains(document.activeElement) || document.activeElement === document.body)) draftBox?.focus();
  if (action === "fork" && outcome.go) keepDraft(all(".text", HTMLElement, form.parentElement)[0].textContent ?? "", outcome.go);
  if (dialog.contains(form)) dialog.close();
  if (outcome.dialog) {
    dialog.innerHTML = outcome.dialog;
    dialog.showModal();
  }
  if (outcome.go) {
    if (outcome.toast) sessionStorage.setItem("codexsup toast", outcome.toast);
    location.assign(outcome.go);
  } else if (outcome.toast) say(outcome.toast);
}

/** @param {ParentNode | null} [within] */
const pickable = (within) => all("[name=pick][type=checkbox]:not([aria-disabled])", HTMLInputElement, within);

function countSelection() {
  if (!selection) return;
  for (const box of all("[name=pick][aria-disabled]", HTMLInputElement)) box.checked = false;
  for (const box of all("[data-all]", HTMLInputElement)) {
    const rows = pickable(box.closest("section"));
    box.checked = rows.length > 0 && rows.every((row) => row.checked);
    box.indeterminate = !box.checked && rows.some((row) => row.checked);
  }
  const picked = pickable().filter((box) => box.checked).length;
  selection.hidden = !picked;
  all("output", HTMLOutputElement, selection)[0].value = `${picked} selected`;
}

// Events

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const { target, submitter } = event;
  if (target instanceof HTMLFormElement && target !== filter && !target.querySelector("[data-posting]")) submit(target, submitter);
});

document.addEventListener("click", (event) => {
  if (!(event.target instanceof Element)) return;
  const control = event.target.closest("a, button, input, summary");
  if (!(control instanceof HTMLElement)) return;
  // A command, such as "/codex steer", can be sent in mid-turn.
  if (control.ariaDisabled && !(control.id === "send" && draft.text.startsWith("/"))) {
    event.preventDefault();
    say(control.title);
  } else if (control.matches("summary")) {
    control.parentElement?.toggleAttribute("data-toggled", true);
  } else if (control instanceof HTMLAnchorElement && control.matches("[data-in-place]")) {
    event.preventDefault();
    goInPlace(control.href);
  } else if (control.matches("[data-dismiss]")) {
    dialog.close();
  } else if (control.matches("[data-copy]")) {
    const text = all("pre", HTMLElement, control.closest("figure"))[0].textContent ?? "";
    navigator.clipboard.writeText(text).then(() => say("Copied."), () => say("The browser did not allow copying."));
  }
});

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.matches("[data-all]")) {
    for (const box of pickable(target.closest("section"))) box.checked = target.checked;
  }
  countSelection();
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || dialog.open) return;
  if (document.activeElement?.matches("textarea, input:not([type=checkbox])")) return;
  event.preventDefault();
  (draftBox ?? document.getElementById("search"))?.focus();
});

selection?.addEventListener("reset", () => setTimeout(countSelection));
filter?.addEventListener("input", () => goInPlace(`./?${fieldsOf(filter)}`));

if (draftBox) {
  draftBox.value ||= draft.text;
  if (draftBox.value !== draft.text) draft = keepDraft(draftBox.value, location.href);
  draftBox.addEventListener("input", () => (draft = keepDraft(draftBox.value, location.href)));
  draftBox.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || touch) return;
    event.preventDefault();
    document.getElementById(event.altKey ? "ask" : "send")?.click();
  });
  if (!touch) draftBox.focus();
}

addEventListener("focus", reconcile);
document.addEventListener("visibilitychange", () => document.hidden || reconcile());
addEventListener("pagehide", () => sessionStorage.setItem("codexsup sidebar", String(lists.scrollTop)));
lists.scrollTop = Number(sessionStorage.getItem("codexsup sidebar"));
say(sessionStorage.getItem("codexsup toast") ?? "");
sessionStorage.removeItem("codexsup toast");
connect();

export {};
