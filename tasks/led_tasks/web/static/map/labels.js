// The words on the map. A label that would cover a more important one is left out until zoom makes room.

import { chanceOf } from "led/common/belief.js";
import { svg } from "led/common/dom.js";
import { percent } from "led/common/format.js";

const LETTER_WIDTH = 6.8;
const MARK_WIDTH = 20;
const LINE_HEIGHT = 14;
const WORTH_A_LABEL = 0.07;
const SMALLEST_ROOM = 13; // a room that looks smaller than this would be hidden by its own name
// Where a label may stand, in pixels below its point, best first.
const AROUND_A_MARK = [-20, 21, -34, 35];
const AROUND_A_ROOM = [0, 15, -15, 23];

/** `project` takes a point of the layout to the screen. Returns the labels of `rooms`, and those of the `rest`. */
export function drawLabels(house, marks, layout, project, pixelsPerMetre) {
  const { belief, guess, truth, others = [] } = marks;
  const at = (node) => layout.points[node] && project(layout.points[node]);
  const marked = [guess, truth, ...others.map(({ node }) => node)];
  const placer = new Placer(layout, marked.map(at));

  const withChance = (kind, node) => [kind, chanceOf(belief, node)].filter(Boolean).join(" ");
  const likely = (belief?.likely ?? []).filter(([node, chance]) => chance >= WORTH_A_LABEL && !marked.includes(node));
  const corner = (panel) => project([panel.x, panel.y]).map((value, axis) => value + [30, 13][axis]);
  const rest = [
    placer.add("guess", withChance("guess", guess), at(guess), AROUND_A_MARK),
    placer.add("truth", withChance("truth", truth), at(truth), AROUND_A_MARK),
    others.map(({ node, label }) => placer.add("other", label, at(node), AROUND_A_MARK)),
    [...layout.panels].map(([floor, panel]) => placer.add("floor", `Floor ${floor}`, corner(panel), [0])),
    likely.map(([node, chance]) => placer.add("belief", percent(chance), at(node), AROUND_A_MARK.slice(0, 2))),
  ];

  const dots = layout.points.filter(Boolean).map(project);
  const rooms = house.roomLabels
    .filter(({ floor, nodes }) => layout.panels.has(floor) && Math.sqrt(nodes) * pixelsPerMetre >= SMALLEST_ROOM)
    .map(({ name, floor, centre }) => {
      const point = project(layout.panels.get(floor).place(centre));
      return placer.add("room", name, point, AROUND_A_ROOM, dots);
    });
  return { rooms, rest };
}

/** Finds room for labels, first come first served. A box is its centre and its width. */
class Placer {
  constructor({ width, height }, marks) {
    this.width = width;
    this.height = height;
    this.taken = marks.filter(Boolean).map(([x, y]) => ({ x, y, width: MARK_WIDTH }));
  }

  /** A label near `point`, at the free one of `offsets` that covers the fewest `dots`, or null if none is free. */
  add(kind, text, point, offsets, dots = []) {
    if (!point || !this.#inSight(...point)) return null;
    const width = LETTER_WIDTH * text.length;
    const x = Math.max(width / 2 + 3, Math.min(point[0], this.width - width / 2 - 3));
    const [best] = offsets
      .map((offset) => ({ x, y: point[1] + offset, width }))
      .filter((box) => this.#inSight(box.x, box.y) && !this.taken.some((other) => overlap(box, other)))
      .sort((a, b) => covered(a, dots) - covered(b, dots));
    if (!best) return null;
    this.taken.push(best);
    return svg("text", { class: `label ${kind}`, x: best.x, y: best.y }, text);
  }

  #inSight(x, y) {
    return x >= 0 && x <= this.width && y >= LINE_HEIGHT / 2 && y <= this.height - LINE_HEIGHT / 2;
  }
}

function overlap(a, b) {
  return Math.abs(a.x - b.x) < (a.width + b.width) / 2 + 6 && Math.abs(a.y - b.y) < LINE_HEIGHT;
}

function covered(box, dots) {
  return dots.filter(([x, y]) => Math.abs(x - box.x) < box.width / 2 && Math.abs(y - box.y) < LINE_HEIGHT / 2 + 2)
    .length;
}
