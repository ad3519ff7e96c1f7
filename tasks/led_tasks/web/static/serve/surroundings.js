// What the Observer sees: a panorama if there are pictures, and otherwise words for each direction.

import { html } from "led/common/dom.js";
import { metres } from "led/common/format.js";
import { DIRECTIONS, SECTOR, sectorOf } from "led/serve/directions.js";
import { compass, exitButton } from "led/serve/exits.js";

/** `facing` is the sector that lies ahead, and `onWalk(number)` takes an exit. */
export function surroundings(view, facing, onWalk) {
  const dial = compass(view.exits, facing, onWalk);
  if (!view.images) {
    const cards = DIRECTIONS.map((_, sector) => directionCard(view, sector, facing, onWalk));
    return html("div", { class: "around" }, dial, cards);
  }
  const exits = view.exits.map((exit, number) => exitButton(exit, number, facing, onWalk));
  const overview = html("div", { class: "overview-strip", "aria-hidden": "true" }, panorama(view, facing, onWalk));
  return [
    html("div", { class: "window" }, panorama(view, facing, onWalk)),
    html("div", { class: "ways" }, overview, dial, html("div", { class: "chips" }, exits)),
  ];
}

/** The eight pictures in a row, with the one ahead in the middle and the exits standing where they lead. */
function panorama({ images, exits }, facing, onWalk) {
  const pictures = [-4, -3, -2, -1, 0, 1, 2, 3, 4].map((turn) =>
    html("img", { src: images[(facing + turn + 8) % 8], alt: DIRECTIONS[(turn + 8) % 8] }),
  );
  const spots = exits.map((exit, number) => {
    const turn = ((exit.heading / SECTOR - facing + 12) % 8) - 4;
    const style = { left: `${(100 * (turn + 4.5)) / 9}%`, top: `${92 - 7 * Math.min(exit.distance, 4)}%` };
    return html("b", { style, "aria-hidden": "true", onclick: () => onWalk(number) }, number + 1);
  });
  return html("div", { class: "panorama" }, pictures, spots);
}

function directionCard({ captions, objects, exits }, sector, facing, onWalk) {
  const isHere = ({ heading }) => sectorOf(heading, facing) === sector;
  const seen = captions.filter(isHere).sort((a, b) => Math.abs(a.elevation) - Math.abs(b.elevation));
  const texts = [...new Set(seen.map(({ text }) => text))];
  const things = objects.filter(isHere).map(({ name, distance }) => `${name} (${metres(distance)})`);
  const ways = exits.map((exit, number) => isHere(exit) && exitButton(exit, number, facing, onWalk));
  return html(
    "section",
    { class: "direction", style: { "--area": `d${sector}` } },
    html("h3", {}, DIRECTIONS[sector]),
    html(
      "ul",
      {},
      texts.map((text) => html("li", { dir: "auto" }, text)),
    ),
    things.length > 0 && html("p", { class: "muted" }, things.join(", ")),
    html("div", { class: "chips" }, ways),
  );
}
