// The buttons that choose a round, and a Locator where there are several. Each shows its error.

import { button, html } from "led/common/dom.js";
import { letter, metres, severity } from "led/common/format.js";

/** What `play`, one Locator's go at an episode, came to when it was scored. */
export function scoredOutcome(play) {
  return play.outcomes[play.scored];
}

export function errorBadge(outcome) {
  if (outcome?.forfeit) return html("span", { class: "badge far" }, "no guess");
  return outcome?.error != null && html("span", { class: `badge ${severity(outcome.error)}` }, metres(outcome.error));
}

export function roundButtons(play, current, onChoose) {
  const rounds = Array.from({ length: play.scored }, (_, index) => index + 1);
  const buttons = rounds.map((round) =>
    chip([String(round), errorBadge(play.outcomes[round])], round, round === current, () => onChoose(round), {
      title: `After round ${round}`,
    }),
  );
  return [html("span", { class: "muted" }, "Round"), buttons];
}

export function locatorButtons(locators, plays, current, onChoose) {
  if (locators.length < 2) return [];
  return locators.map((name, index) => {
    const content = [html("b", {}, letter(index)), html("span", { class: "name" }, name)];
    const badge = errorBadge(scoredOutcome(plays[index]));
    return chip([content, badge], index, index === current, () => onChoose(index), { title: name });
  });
}

function chip(content, key, pressed, onclick, attributes) {
  return button(content, onclick, { class: "chip", "data-key": key, "aria-pressed": String(pressed), ...attributes });
}
