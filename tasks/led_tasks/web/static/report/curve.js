// The chart of accuracy against distance.

import { html, svg } from "led/common/dom.js";

const MAX_METRES = 20;
const COLOURS = ["truth", "guess", "walk", "stairs", "shortest-path", "belief", "node"];

/** `curves` has, for each of `names`, the points [metres, share of episodes within that distance]. */
export function accuracyChart(names, curves) {
  const at = (metres, share) => [40 + (310 * metres) / MAX_METRES, 138 - 130 * share];
  const colour = (index) => ({ color: `var(--${COLOURS[index % COLOURS.length]})` });
  const grid = [0, 0.25, 0.5, 0.75, 1].map((part) => {
    const [x, y] = at(part * MAX_METRES, part);
    return [
      svg("path", { class: "grid", d: `M${at(0, part)}H${at(MAX_METRES, 0)[0]}M${x},${at(0, 0)[1]}V${at(0, 1)[1]}` }),
      svg("text", { x: 34, y: y + 4, "text-anchor": "end" }, `${100 * part}%`),
      svg("text", { x, y: 154, "text-anchor": "middle" }, `${part * MAX_METRES} m`),
    ];
  });
  const lines = curves.map((points, index) =>
    svg("polyline", { style: colour(index), points: points.map((point) => at(...point)).join(" ") }),
  );
  const key = names.map((name, index) => html("span", {}, html("i", { style: colour(index) }), name));
  const title = "Guesses within each distance";
  return html(
    "figure",
    { class: "card chart" },
    html("figcaption", {}, title),
    svg("svg", { viewBox: "0 0 370 160", role: "img", "aria-label": title }, grid, lines),
    names.length > 1 && html("div", { class: "legend" }, key),
  );
}
