// Brings an element to what the server rendered.

import { tellTimes } from "./clock.js";

/** What the scripts note on an element, which the server knows nothing of. */
const notes = new Set(["data-toggled", "data-posting", "data-settling"]);

/** @param {string} html */
export function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  tellTimes(template.content);
  return template.content;
}

/** @param {Node} node */
const identity = (node) => `${node.nodeName} ${node instanceof Element ? node.getAttribute("id") : ""}`;

/**
 * Reuses the nodes that are there, which keeps focus, selections and typed text.
 * @param {Element} parent
 * @param {Node} wanted
 */
export function morphChildren(parent, wanted) {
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
export function morph(have, want) {
  if (have.isEqualNode(want)) return;
  if (!(have instanceof Element && want instanceof Element)) {
    have.nodeValue = want.nodeValue;
    return;
  }
  if (have.hasAttribute("data-problem")) return;
  for (const name of new Set([...have.getAttributeNames(), ...want.getAttributeNames()])) {
    const value = want.getAttribute(name);
    if (notes.has(name) || (name === "open" && have.hasAttribute("data-toggled"))) continue;
    if (value === null) have.removeAttribute(name);
    else if (value !== have.getAttribute(name)) have.setAttribute(name, value);
  }
  morphChildren(have, want);
}
