// Times are put into words here, where the reader's zone and language are known.

import { all } from "./dom.js";

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const month = new Intl.DateTimeFormat(undefined, { month: "short", year: "numeric" });

/** @param {Date} date */
function age(date) {
  const minutes = Math.floor((Date.now() - date.getTime()) / 60_000);
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes}m`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)}h`;
  return minutes < 30 * 24 * 60 ? `${Math.floor(minutes / (24 * 60))}d` : month.format(date);
}

/** @param {ParentNode} within */
export function tellTimes(within) {
  const today = new Date().toDateString();
  for (const time of all("time[datetime]", HTMLTimeElement, within)) {
    const date = new Date(time.dateTime);
    time.title ||= calendar.format(date);
    const words = time.matches(".age") ? age(date) : date.toDateString() === today ? clock.format(date) : time.title;
    if (time.textContent !== words) time.textContent = words;
  }
}

tellTimes(document);
setInterval(() => tellTimes(document), 30_000);
