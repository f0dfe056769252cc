// The images of a draft: pasted, dropped or chosen.

import { all, on, one } from "./dom.js";
import { dropFile, dropOldFiles, fileNamed, keepFile, newFileName } from "./files.js";
import { say } from "./toast.js";

const shelf = one("#images", HTMLElement);
let changed = () => {};

/**
 * The images by name. A content is in base64, and empty if it could not be read.
 * @type {Map<string, {thumbnail: HTMLElement, content: Promise<string>}>}
 */
const images = new Map();

export const attached = () => [...images.keys()];

/** @param {string[]} names */
export const contentsOf = (names) => Promise.all(names.map((name) => images.get(name)?.content ?? ""));

/** @param {string[]} names */
export function detach(names) {
  for (const name of names) {
    images.get(name)?.thumbnail.remove();
    images.delete(name);
    dropFile(name);
  }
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

/**
 * Draws a thumbnail, since the content policy lets no script give an <img> its source.
 * @param {File} file
 * @param {HTMLElement} thumbnail
 */
async function draw(file, thumbnail) {
  const picture = await createImageBitmap(file, { resizeHeight: 112, resizeQuality: "medium" });
  const canvas = Object.assign(document.createElement("canvas"), { width: picture.width, height: picture.height });
  canvas.getContext("2d")?.drawImage(picture, 0, 0);
  thumbnail.title = thumbnail.ariaLabel = `Remove ${file.name}`;
  thumbnail.append(canvas);
  return file;
}

/**
 * Makes an image a part of the draft at once, so that a message sent while it is read still has it.
 * @param {string} name
 * @param {Promise<File>} coming
 * @param {string} complaint
 */
function attach(name, coming, complaint) {
  const thumbnail = Object.assign(document.createElement("button"), { type: "button", value: name, ariaLabel: "Remove the image" });
  const content = coming
    .then((file) => draw(file, thumbnail))
    .then(encode)
    .catch(() => {
      detach([name]);
      say(complaint);
      return "";
    });
  images.set(name, { thumbnail, content });
  shelf?.append(thumbnail);
}

/** @param {FileList | null | undefined} files */
function attachAll(files) {
  for (const file of [...(files ?? [])]) {
    const name = newFileName();
    // If the browser has no room for it, the page still has the image.
    const kept = keepFile(name, file).catch(() => {});
    attach(name, kept.then(() => file), `${file.name} is not an image that this browser can read.`);
    changed();
  }
}

/**
 * @param {HTMLFormElement} composer
 * @param {string[]} kept The images that the draft had when its page was left.
 * @param {() => void} listener
 */
export function onImages(composer, kept, listener) {
  changed = listener;
  for (const name of kept) attach(name, fileNamed(name), "The browser no longer has an image of this draft. Add it again.");
  dropOldFiles();
  const [chooser] = all("[type=file]", HTMLInputElement, composer);
  chooser.addEventListener("change", () => {
    attachAll(chooser.files);
    chooser.value = "";
  });
  on("click", "#attach", () => chooser.click());
  on("click", "#images button", (thumbnail) => detach([thumbnail.getAttribute("value") ?? ""]));
  // A copy from a document may hold both, and then the text is what was meant.
  on("paste", "#draft", (_, { clipboardData }) => clipboardData?.getData("text/plain") || attachAll(clipboardData?.files));
  on("dragover", "body", (_, event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
  on("drop", "body", (_, event) => {
    if (event.dataTransfer?.files.length) event.preventDefault();
    attachAll(event.dataTransfer?.files);
  });
}
