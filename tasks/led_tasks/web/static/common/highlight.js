// Marking words within a text.

import { html } from "led/common/dom.js";

/**
 * `text` as strings and <mark> elements. `kinds` maps each phrase, in lower case, to the class of its mark.
 * With `wholeWords`, "bed" does not mark the start of "bedroom".
 */
export function highlight(text, kinds, { wholeWords = true } = {}) {
  if (!kinds.size) return [text];
  const phrases = [...kinds.keys()]
    .sort((a, b) => b.length - a.length)
    .map(escaped)
    .join("|");
  const pattern = wholeWords ? `(?<![\\p{L}\\p{N}])(${phrases})(?![\\p{L}\\p{N}])` : `(${phrases})`;
  // Splitting on one captured group leaves the matches at the odd positions.
  return text
    .split(new RegExp(pattern, "iu"))
    .map((part, position) => (position % 2 ? html("mark", { class: kinds.get(part.toLowerCase()) }, part) : part));
}

/** The `kinds` for `highlight`, from {class: evidence}. Words that support two places get the class "both". */
export function evidenceWords(evidenceByKind) {
  const kinds = new Map();
  for (const [kind, evidence] of Object.entries(evidenceByKind)) {
    for (const { word } of evidence ?? []) {
      kinds.set(word, (kinds.get(word) ?? kind) === kind ? kind : "both");
    }
  }
  return kinds;
}

function escaped(phrase) {
  return phrase.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
}
