// The buttons that choose which floors are shown.

import { button, html } from "led/common/dom.js";
import { percent } from "led/common/format.js";
import { symbol } from "led/map/marks.js";

export function allFloors(house) {
  return [...Array(house.floorCount).keys()];
}

/** The floors that `nodes` are on, or all floors if no node is given. */
export function floorsOf(house, nodes) {
  const floors = allFloors(house).filter((floor) => nodes.some((node) => house.floors[node] === floor));
  return floors.length ? floors : allFloors(house);
}

/** Each floor's button says how likely it is, and whether the guess or the truth is on it. */
export function floorButtons(house, marks, shown, onChoose) {
  if (house.floorCount === 1) return [];
  const totals = marks.belief?.floors;
  const showsAll = shown.length === house.floorCount;
  const chip = (key, content, floors, pressed) =>
    button(content, () => onChoose(floors), { class: "chip", "data-key": key, "aria-pressed": String(pressed) });
  const each = allFloors(house).map((floor) => {
    const content = [
      `Floor ${floor}`,
      totals?.[floor] >= 0.01 && html("small", {}, percent(totals[floor])),
      ["guess", "truth"].filter((kind) => house.floors[marks[kind]] === floor).map(symbol),
    ];
    return chip(floor, content, [floor], !showsAll && shown.includes(floor));
  });
  return [chip("all", "All floors", allFloors(house), showsAll), each];
}
