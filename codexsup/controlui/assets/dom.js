// Typed ways to the page's elements.

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 * @param {ParentNode | null} [within]
 * @returns {T[]}
 */
export const all = (selector, kind, within = document) =>
  [...(within?.querySelectorAll(selector) ?? [])].flatMap((element) => (element instanceof kind ? [element] : []));

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 * @param {ParentNode | null} [within]
 * @returns {T | undefined}
 */
export const one = (selector, kind, within = document) => all(selector, kind, within).at(0);

/**
 * Handles an event that comes from inside a match, whenever that is added.
 * @template {keyof DocumentEventMap} K
 * @param {K} type
 * @param {string} selector
 * @param {(match: HTMLElement, event: DocumentEventMap[K]) => void} handle
 */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const match = event.target instanceof Element && event.target.closest(selector);
    if (match instanceof HTMLElement && !event.defaultPrevented) handle(match, event);
  });
}

export const touch = matchMedia("(pointer: coarse)").matches;
