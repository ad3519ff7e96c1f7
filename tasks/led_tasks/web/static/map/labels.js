// The words on the map. A label that would cover a more important one is left out until zoom makes room.

import { chanceOf } from "led/common/belief.js";
import { svg } from "led/common/dom.js";
import { percent } from "led/common/format.js";

const LETTER_WIDTH = 6.8;
const LINE_HEIGHT = 14;
const WORTH_A_LABEL = 0.07;
const SMALLEST_ROOM = 13; // a room that looks smaller than this would be hidden by its own name
const AROUND_A_MARK = [
  [0, -20],
  [0, 21],
  [0, -34],
  [0, 35],
];
const AROUND_A_ROOM = [
  [0, 0],
  [0, -13],
  [0, 13],
];

/** `project` takes a point of the layout to the screen. Returns the labels of `rooms`, and those of the `rest`. */
export function drawLabels(house, marks, layout, project, pixelsPerMetre) {
  const at = (node) => layout.points[node] && project(layout.points[node]);
  const { belief, guess, truth, others = [] } = marks;
  const marked = [guess, truth, ...others.map(({ node }) => node)];
  const taken = marked.filter(at).map((node) => box(at(node), 20));

  function label(kind, text, point, offsets) {
    if (!point || point[0] < 0 || point[0] > layout.width || point[1] < 0 || point[1] > layout.height) return null;
    const width = LETTER_WIDTH * text.length;
    const x = Math.max(width / 2 + 3, Math.min(point[0], layout.width - width / 2 - 3));
    const free = offsets
      .map(([right, down]) => box([x + right, point[1] + down], width))
      .find((place) => place.y > 6 && place.y < layout.height - 6 && !taken.some((other) => overlap(place, other)));
    if (!free) return null;
    taken.push(free);
    return svg("text", { class: `label ${kind}`, x: free.x, y: free.y }, text);
  }

  const named = (kind, node) => label(kind, `${kind} ${chanceOf(belief, node) ?? ""}`.trim(), at(node), AROUND_A_MARK);
  const likely = (belief?.likely ?? []).filter(([node, chance]) => chance >= WORTH_A_LABEL && !marked.includes(node));
  const corner = (panel) => project([panel.x, panel.y]).map((value, axis) => value + [30, 13][axis]);
  const centre = (room) => layout.panels.has(room.floor) && project(layout.panels.get(room.floor).place(room.centre));
  const rest = [
    named("guess", guess),
    named("truth", truth),
    others.map(({ node, label: text }) => label("other", text, at(node), AROUND_A_MARK)),
    [...layout.panels].map(([floor, panel]) => label("floor", `Floor ${floor}`, corner(panel), [[0, 0]])),
    likely.map(([node, probability]) => label("belief", percent(probability), at(node), AROUND_A_MARK.slice(0, 2))),
  ];
  const large = house.roomLabels.filter(({ nodes }) => Math.sqrt(nodes) * pixelsPerMetre >= SMALLEST_ROOM);
  return { rest, rooms: large.map((room) => label("room", room.name, centre(room), AROUND_A_ROOM)) };
}

function box([x, y], width) {
  return { x, y, width };
}

function overlap(a, b) {
  return Math.abs(a.x - b.x) < (a.width + b.width) / 2 + 6 && Math.abs(a.y - b.y) < LINE_HEIGHT;
}
