// The guess and the truth side by side, with what is known about each.

import { chanceOf } from "led/common/belief.js";
import { html } from "led/common/dom.js";
import { metres } from "led/common/format.js";
import { placeCard } from "led/common/place.js";
import { candidateList } from "led/replay/candidates.js";

/** `marks` are the map's, and `outcome` is the Locator's at this round. `onChoose(node)` finds a node on the map. */
export function findings(house, marks, outcome, onChoose) {
  return [
    outcome.forfeit && html("p", { class: "notice far" }, html("b", {}, "No guess: "), forfeitText(outcome)),
    html("div", { class: "pair" }, cards(house, marks, outcome)),
    outcome.reason && html("p", { class: "notice" }, outcome.reason),
    outcome.hint && html("p", { class: "muted" }, outcome.hint),
    marks.belief && candidateList(house, marks, onChoose),
    outcome.transcript?.length > 0 && transcript(outcome.transcript),
  ];
}

function forfeitText({ forfeit, error }) {
  return error == null ? forfeit : [forfeit, html("br"), `It is scored as the house's diameter, ${metres(error)}.`];
}

function cards(house, { guess, truth, belief, evidence }, outcome) {
  const card = (kind, title, node, facts) =>
    placeCard(house, node, {
      kind,
      title,
      facts,
      chance: chanceOf(belief, node),
      evidence: evidence?.[node],
      captionsShown: evidence?.[node]?.length ? 0 : 4,
    });
  const rank = outcome.truthRank && `rank ${outcome.truthRank} of ${house.points.length}`;
  const expected = outcome.expectedError != null && `expected error ${metres(outcome.expectedError)}`;
  if (guess != null && guess === truth) return card("truth", "Guess and truth", truth, [rank, expected]);
  return [
    guess != null && card("guess", "Guess", guess, [expected]),
    truth != null && card("truth", "Truth", truth, [rank]),
  ];
}

function transcript(messages) {
  const parts = messages.map(({ role, text }) => [html("h4", {}, role), html("pre", {}, text)]);
  return html("details", { class: "transcript" }, html("summary", {}, "Transcript of the language model"), parts);
}
