// The images of a draft: pasted, dropped or chosen.

import { all, on, one } from "./dom.js";
import { say } from "./toast.js";

const shelf = one("#images", HTMLElement);
let changed = () => {};

/** @type {WeakMap<Element, string>} */
const contents = new WeakMap();
const thumbnails = () => all("#images button", HTMLElement);

/** Each image in base64. */
export const attached = () => thumbnails().map((thumbnail) => contents.get(thumbnail) ?? "");

/** @param {string[]} images */
export function detach(images) {
  for (const thumbnail of thumbnails()) if (images.includes(contents.get(thumbnail) ?? "")) thumbnail.remove();
  changed();
}

/** @param {File} file @returns {Promise<string>} */
const encode = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^.*?,/, ""));
    reader.onerror = reject;
    reader.readAsDataURL(file);
  });

/** @param {File} file */
async function attach(file) {
  // The content policy lets no script give an <img> its source, so the thumbnail is drawn.
  const [picture, content] = await Promise.all([createImageBitmap(file, { resizeHeight: 112, resizeQuality: "medium" }), encode(file)]);
  const canvas = Object.assign(document.createElement("canvas"), { width: picture.width, height: picture.height });
  canvas.getContext("2d")?.drawImage(picture, 0, 0);
  const label = `Remove ${file.name}`;
  const thumbnail = Object.assign(document.createElement("button"), { type: "button", title: label, ariaLabel: label });
  thumbnail.append(canvas);
  contents.set(thumbnail, content);
  shelf?.append(thumbnail);
  changed();
}

/** @param {FileList | null | undefined} files */
async function attachAll(files) {
  for (const file of [...(files ?? [])]) await attach(file).catch(() => say(`${file.name} is not an image that this browser can read.`));
}

/** @param {HTMLFormElement} composer @param {() => void} listener */
export function onImages(composer, listener) {
  changed = listener;
  const [chooser] = all("[type=file]", HTMLInputElement, composer);
  chooser.addEventListener("change", () => attachAll(chooser.files).then(() => (chooser.value = "")));
  on("click", "#attach", () => chooser.click());
  on("click", "#images button", (thumbnail) => {
    thumbnail.remove();
    changed();
  });
  // A copy from a document may hold both, and then the text is what was meant.
  on("paste", "#composer", (_, { clipboardData }) => clipboardData?.getData("text/plain") || attachAll(clipboardData?.files));
  on("dragover", "body", (_, event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
  on("drop", "body", (_, event) => {
    if (event.dataTransfer?.files.length) event.preventDefault();
    attachAll(event.dataTransfer?.files);
  });
  // They are too large for a tab's storage.
  addEventListener("beforeunload", (event) => thumbnails().length && event.preventDefault());
}
