// A card about one node: where it is, how likely it is, why, and what is seen from it.

import { html } from "led/common/dom.js";
import { count, placeName } from "led/common/format.js";
import { evidenceWords, highlight } from "led/common/highlight.js";

const WEIGHT = "What this word adds to the node's log-odds: 0.7 doubles them";

/**
 * `kind` is the class that colours the card, `title` its heading, and `chance` the probability as text.
 * `facts` are further short texts. Captions after the first `captionsShown` are folded away.
 */
export function placeCard(house, node, { kind, title, chance, facts = [], evidence, captionsShown = 4, actions }) {
  const where = [`floor ${house.floors[node]}`, house.rooms?.[node] && `node ${node}`, ...facts].filter(Boolean);
  return html(
    "section",
    { class: `place ${kind}`, "data-node": node },
    html(
      "header",
      {},
      html("h3", {}, title && html("span", { class: "role" }, title), placeName(house, node)),
      chance && html("strong", { class: "chance", title: "Probability" }, chance),
    ),
    html("p", { class: "muted" }, where.join(" · ")),
    actions,
    evidence && evidenceList(evidence, kind),
    captionList(
      house.captions[node].map((number) => house.texts[number]),
      captionsShown,
    ),
    html("code", { class: "viewpoint", title: "Viewpoint id" }, house.viewpoints[node]),
  );
}

/** Which words of the dialog count for a node, grouped by the caption that they matched. */
export function evidenceList(evidence, kind) {
  if (!evidence.length) return html("p", { class: "muted" }, "No word of the dialog counts for this node.");
  const matchedFirst = evidence.toSorted((a, b) => !a.caption - !b.caption);
  const items = [...Map.groupBy(matchedFirst, ({ caption }) => caption)].map(([caption, group]) => {
    const words = group.map(({ word, weight }) =>
      html("span", { title: WEIGHT }, html("mark", { class: kind }, word), html("small", {}, `+${weight.toFixed(1)}`)),
    );
    const quote = caption && html("q", { dir: "auto" }, highlight(caption, evidenceWords({ matched: group })));
    return html("li", {}, words, html("p", {}, quote, group[0].nearby && " (from a neighbour)"));
  });
  return html("ul", { class: "evidence", "aria-label": "Evidence" }, items);
}

function captionList(captions, shown) {
  const list = (texts) =>
    html(
      "ul",
      { class: "captions" },
      texts.map((text) => html("li", { dir: "auto" }, text)),
    );
  const rest = captions.slice(shown);
  const summary = count(rest.length, shown ? "more caption" : "caption");
  return [
    list(captions.slice(0, shown)),
    rest.length > 0 && html("details", {}, html("summary", {}, summary), list(rest)),
  ];
}
