// The part of the map that does not change during a game: panels, floor plans and the graph.

import { svg } from "led/common/dom.js";

export function drawGround(house, { panels, points, scale }) {
  const onOneFloor = ([a, b]) => points[a] && house.floors[a] === house.floors[b];
  const lines = (edges) =>
    edges
      .filter(onOneFloor)
      .map(([a, b]) => `M${points[a]}L${points[b]}`)
      .join("");
  // A line of no length with round ends is a dot that keeps its size under zoom.
  const dots = (nodes) =>
    nodes
      .filter((node) => points[node])
      .map((node) => `M${points[node]}h0`)
      .join("");
  const landings = [...house.edges, ...house.stairs].filter(([a, b]) => house.floors[a] !== house.floors[b]).flat();
  return [
    [...panels].map(([floor, panel]) => drawPanel(panel, house.plans?.[floor], scale)),
    svg("path", { class: "edges", d: lines(house.edges) }),
    svg("path", { class: "stairs", d: lines(house.stairs) }),
    svg("path", { class: "landings", d: dots(landings) }),
    svg("path", { class: "nodes", d: dots([...points.keys()]) }),
  ];
}

function drawPanel({ x, y, width, height, place }, plan, scale) {
  const background = svg("rect", { class: "panel", x, y, width, height });
  if (!plan) return background;
  const [left, top] = place(plan.corner);
  const size = { width: plan.size[0] * scale, height: plan.size[1] * scale };
  const image = svg("image", { class: "plan", href: plan.image, x: left - x, y: top - y, ...size });
  return [background, svg("svg", { x, y, width, height }, image)]; // the inner <svg> clips the plan to its panel
}
