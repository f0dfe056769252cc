// The files of drafts. They are too large for a tab's own storage, so they are in
// the browser's database, under names that only their tab knows.

/** A tab that is closed cannot remove its files, so any page does after this long. */
const lifetime = 24 * 60 * 60 * 1000;

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/**
 * @template T
 * @param {(files: IDBObjectStore) => IDBRequest<T>} act
 * @returns {Promise<T>}
 */
async function withFiles(act) {
  const opening = indexedDB.open("codexsup");
  opening.onupgradeneeded = () => opening.result.createObjectStore("files");
  const database = await resultOf(opening);
  const transaction = database.transaction("files", "readwrite");
  const result = resultOf(act(transaction.objectStore("files")));
  database.close();
  await new Promise((resolve) => (transaction.oncomplete = transaction.onabort = resolve));
  return result;
}

/** A name begins with its time, so the old ones are a range. */
export const newFileName = () => `${Date.now()} ${crypto.getRandomValues(new BigUint64Array(1))}`;

/** @param {string} name @param {File} file */
export const keepFile = (name, file) => withFiles((files) => files.put(file, name));

/** @param {string} name @returns {Promise<File>} */
export const fileNamed = (name) => withFiles((files) => files.get(name));

/** @param {string | IDBKeyRange} names */
export const dropFile = (names) => withFiles((files) => files.delete(names)).catch(() => {});

export const dropOldFiles = () => dropFile(IDBKeyRange.upperBound(String(Date.now() - lifetime)));

export const dropAllFiles = () => dropFile(IDBKeyRange.lowerBound(""));
