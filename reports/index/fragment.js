// All that the reader has chosen is in the URL's fragment, so that a link and Back restore it.

/** @typedef {Record<string, string | null>} Changes a key that is empty is taken out */

export const chosen = () => new URLSearchParams(location.hash.slice(1));

/** @param {Changes} changes */
export function fragmentWith(changes) {
  const keys = chosen();
  for (const [key, value] of Object.entries(changes)) {
    if (value) keys.set(key, value);
    else keys.delete(key);
  }
  return `#${keys}`;
}

/** The changes that leave only the rows of one test or failure, or that undo this. */
export const only = (/** @type {Changes} */ choice = {}) => ({
  filter: null,
  test: null,
  failure: null,
  ...choice,
});
