// Tells of what needs the reader: in the tab's title and icon, and by notification.

import { all, on } from "./dom.js";
import { live, offline } from "./live.js";

const [icon] = all("link[rel=icon]", HTMLLinkElement);
const plainIcon = icon.href;
const offers = all("[data-notify]", HTMLElement);

/**
 * The news that this page has had. What was there when it opened is no news.
 * @type {Set<string> | undefined}
 */
let known;

function tell() {
  const waiting = offline() ? 0 : all("#news [data-waiting]", HTMLElement).length;
  const title = [offline() && "Offline", document.body.dataset.title, "codexsup"].filter(Boolean).join(" · ");
  document.title = waiting ? `(${waiting}) ${title}` : title;
  const address = waiting ? new URL(`count.svg?n=${waiting}`, location.href).href : plainIcon;
  if (icon.href !== address) icon.href = address;

  if (!document.querySelector("#news ul")) return;
  const news = all("#news a", HTMLAnchorElement);
  for (const { id, href, text, title } of news) {
    if (!known || known.has(id) || document.hasFocus() || window.Notification?.permission !== "granted") continue;
    // The tag makes one notification of those of all tabs.
    new Notification(title, { body: text, tag: id, icon: plainIcon }).onclick = () => {
      window.focus();
      location.assign(href);
    };
  }
  known = new Set(news.map(({ id }) => id));
}

function offer() {
  for (const button of offers) button.hidden = window.Notification?.permission !== "default";
}

on("click", "[data-notify]", () => Notification.requestPermission().then(offer));
for (const type of ["patched", "lost"]) live.addEventListener(type, tell);
offer();
