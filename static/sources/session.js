/** The tab's session storage, which may be full or forbidden. */

/**
 * @param {string} name
 * @returns {any} Null if there is none, or if the browser's privacy settings forbid storage.
 */
export function readSession(name) {
  try {
    return JSON.parse(sessionStorage.getItem(`playground-${name}`) ?? "null");
  } catch {
    return null;
  }
}

/**
 * @param {string} name
 * @param {string} json
 * @returns {boolean} Whether there was room.
 */
export function writeSession(name, json) {
  try {
    sessionStorage.setItem(`playground-${name}`, json);
    return true;
  } catch {
    return false;
  }
}
