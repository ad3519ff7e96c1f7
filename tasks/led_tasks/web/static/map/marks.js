// What a game adds to the map. Marks are drawn in screen pixels, so zooming in pulls them apart.

import { html, svg } from "led/common/dom.js";

const SHAPES = {
  belief: (radius = 7) => svg("circle", { r: radius }),
  found: () => svg("circle", { r: 7 }),
  walk: () => svg("rect", { x: -4, y: -4, width: 8, height: 8, rx: 1 }),
  truth: () => svg("circle", { r: 9 }),
  guess: () => svg("path", { d: "M-6-6L6 6M-6 6L6-6" }),
  other: () => svg("path", { d: "M0-7L7 0L0 7L-7 0Z" }),
  path: () => svg("path", { d: "M-8 0H8" }),
  stairs: () => svg("circle", { r: 4.5 }),
  cursor: () => svg("circle", { r: 13 }),
};

/**
 * `marks` may have `belief`, the nodes `guess` and `truth`, the lists of nodes `walk`, `path` and `found`,
 * and `others`, the guesses of other Locators as {node, label}. `at(node)` is a point, or undefined.
 */
export function drawMarks(house, marks, at, pixelsPerMetre) {
  const { belief, walk = [], path = [], found = [], others = [], truth, guess } = marks;
  return [
    belief?.likely.map(([node, probability]) => mark("belief", at(node), beliefRadius(probability, pixelsPerMetre))),
    found.map((node) => mark("found", at(node))),
    route("path", house, path, at),
    route("walk", house, walk, at),
    mark("walk", at(walk[0])),
    others.map(({ node }) => mark("other", at(node))),
    mark("truth", at(truth)),
    mark("guess", at(guess)),
  ];
}

export function mark(kind, point, radius) {
  return point && svg("g", { class: `mark ${kind}`, transform: `translate(${point})` }, SHAPES[kind](radius));
}

/** A mark by itself, to stand beside text. */
export function symbol(kind) {
  return svg("svg", { class: "symbol", viewBox: "-11 -11 22 22", "aria-hidden": "true" }, mark(kind, [0, 0]));
}

/** A key to the marks that are on the map. */
export function legend(house, marks) {
  const entries = [
    ["guess", "guess", marks.guess != null],
    ["truth", "truth", marks.truth != null],
    ["other", "other guesses", marks.others?.length],
    ["belief", "probability", marks.belief],
    ["found", "found", marks.found?.length],
    ["walk", "walk", marks.walk?.length],
    ["path", "shortest path", marks.path?.length > 1],
    ["stairs", "stairs", house.stairs.length],
  ];
  return entries.filter(([, , shown]) => shown).map(([kind, name]) => html("span", {}, symbol(kind), name));
}

/** The area of the circle shows the probability. Circles are smaller on a small map, or they would merge. */
function beliefRadius(probability, pixelsPerMetre) {
  return 2 + Math.max(12, Math.min(1.8 * pixelsPerMetre, 26)) * Math.sqrt(probability);
}

/** A line through `nodes`. A step to another floor is dotted, since it crosses to another panel. */
function route(kind, house, nodes, at) {
  return nodes.slice(1).map((node, step) => {
    const previous = nodes[step];
    if (!at(previous) || !at(node)) return null;
    const climbs = house.floors[previous] !== house.floors[node];
    return svg("path", { class: `route ${kind} ${climbs ? "climbs" : ""}`, d: `M${at(previous)}L${at(node)}` });
  });
}
