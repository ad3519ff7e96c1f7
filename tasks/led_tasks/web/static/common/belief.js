// Reading a belief. `likely` has [node, probability] pairs, likeliest first. Every other node is at most `rest`.

import { percent } from "led/common/format.js";

/** The probability of `node`, or null if it is not listed or there is no belief. */
export function probabilityOf(belief, node) {
  return belief?.likely.find(([candidate]) => candidate === node)?.[1] ?? null;
}

/** The probability of `node` as text, or null if there is no belief. */
export function chanceOf(belief, node) {
  if (!belief) return null;
  const probability = probabilityOf(belief, node);
  return probability === null ? `≤${percent(Math.max(belief.rest, 0.001))}` : percent(probability);
}
