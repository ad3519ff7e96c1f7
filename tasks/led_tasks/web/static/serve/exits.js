// The buttons by which the Observer walks. `onWalk(number)` takes an exit.

import { button, html } from "led/common/dom.js";
import { metres } from "led/common/format.js";
import { climb, describeExit, SECTOR } from "led/serve/directions.js";

const FARTHEST_METRES = 4;

export function exitButton(exit, number, facing, onWalk) {
  const label = describeExit(exit, number, facing);
  const content = [html("b", {}, number + 1), html("span", {}, `${metres(exit.distance)} ${climb(exit)}`)];
  const attributes = { class: "exit", "aria-label": label, title: label, "data-key": `exit${number}` };
  return button(content, () => onWalk(number), attributes);
}

/** The exits as seen from above, around the Observer, who faces up. It repeats the exit buttons for the eye. */
export function compass(exits, facing, onWalk) {
  const spots = exits.map((exit, number) => {
    const angle = exit.heading - facing * SECTOR;
    const radius = 18 + 25 * Math.min(exit.distance / FARTHEST_METRES, 1);
    const style = { left: `${50 + radius * Math.sin(angle)}%`, top: `${50 - radius * Math.cos(angle)}%` };
    return html("b", { style, title: describeExit(exit, number, facing), onclick: () => onWalk(number) }, number + 1);
  });
  return html("div", { class: "compass", "aria-hidden": "true" }, html("i", {}, "▲"), spots);
}
