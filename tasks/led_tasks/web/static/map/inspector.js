// The card about the node that is pointed at or pinned.

import { chanceOf } from "led/common/belief.js";
import { fill, html, iconButton } from "led/common/dom.js";
import { placeCard } from "led/common/place.js";

export class Inspector {
  element = html("aside", { class: "inspector", "aria-label": "Chosen node", "aria-live": "polite", hidden: true });

  /** `actionsFor(node)` gives buttons for the card of a pinned node. */
  constructor(onUnpin, actionsFor) {
    this.onUnpin = onUnpin;
    this.actionsFor = actionsFor;
  }

  /** Show `node`, or nothing if it is null. `side` is "left" or "right": the side of the map that the card covers. */
  show(house, marks, node, { pinned, side }) {
    this.element.hidden = node === null;
    if (node === null) return fill(this.element);
    this.element.className = `inspector ${side} ${pinned ? "pinned" : "pointed"}`;
    const card = placeCard(house, node, {
      kind: "belief",
      chance: chanceOf(marks.belief, node),
      evidence: marks.evidence?.[node],
      captionsShown: 6,
      actions: pinned && this.actionsFor(node),
    });
    const hint = html("p", { class: "muted" }, "Click to pin this node.");
    fill(this.element, card, pinned ? iconButton("×", "Unpin", this.onUnpin) : hint);
  }
}
