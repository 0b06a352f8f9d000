// Says whether a text has what the user is searching for, in any script.

/** The accents of Latin, Greek and Cyrillic. The marks of other scripts are vowels, and must stay. */
const ACCENTS = /[\u0300-\u036f]/g;

/**
 * A text without the differences that a search overlooks.
 *
 * Decomposing makes `İ` an `I` with an accent, and a Hangul syllable its letters, so that one that is
 * half typed already matches. Upper case comes last, since only there are `ı` and `i`, `ß` and `ss`,
 * and `ς` and `σ` the same.
 * @param {string} text
 */
export const fold = (text) =>
  text.normalize("NFKD").replace(ACCENTS, "").toLowerCase().toUpperCase();

/**
 * A test of whether a text contains the query. Every text contains an empty one.
 * @param {string} query
 * @returns {(text: string) => boolean}
 */
export function matcher(query) {
  const wanted = fold(query.trim());
  return (text) => fold(text).includes(wanted);
}
