// The likeliest nodes, as buttons that find each on the map.

import { button, html } from "led/common/dom.js";
import { percent, placeName } from "led/common/format.js";
import { symbol } from "led/map/marks.js";

const SHOWN = 5;

/** `marks` are the map's. `onChoose(node)` is called with the node that is pressed. */
export function candidateList(house, marks, onChoose) {
  const rows = marks.belief.likely.slice(0, SHOWN).map(([node, probability]) => {
    const content = [
      html("span", { class: "bar", style: { "--share": probability } }, percent(probability)),
      html("span", {}, placeName(house, node)),
      html("small", {}, `floor ${house.floors[node]}`, house.rooms?.[node] && ` · node ${node}`),
      ["guess", "truth"].filter((kind) => marks[kind] === node).map((kind) => html("em", {}, symbol(kind), kind)),
      html("span", { class: "words" }, marks.evidence?.[node]?.map(({ word }) => word).join(", ")),
    ];
    return html(
      "li",
      {},
      button(content, () => onChoose(node)),
    );
  });
  return html("section", { class: "candidates" }, html("h3", {}, "Likeliest nodes"), html("ol", {}, rows));
}
