// One episode, round by round. The report and the replay page both show it.

import { Dialog } from "led/common/dialog.js";
import { fill, fillKeepingFocus, html, onKeys } from "led/common/dom.js";
import { count, letter } from "led/common/format.js";
import { evidenceWords } from "led/common/highlight.js";
import { floorsOf } from "led/map/floors.js";
import { HouseMap } from "led/map/map.js";
import { findings } from "led/replay/findings.js";
import { locatorButtons, roundButtons, scoredOutcome } from "led/replay/steps.js";

export class EpisodeView {
  /** Where a report puts its links to other episodes. */
  navigation = html("nav", { "aria-label": "Episodes" });
  heading = html("h1", { tabindex: -1 });
  #about = html("p", { class: "muted" });
  #rounds = html("div", { class: "chips rounds", role: "group", "aria-label": "Rounds" });
  #locators = html("div", { class: "chips locators", role: "group", "aria-label": "Locators" });
  #photo = html("img", { class: "photo", alt: "What the Observer sees" });
  #findings = html("div", { class: "findings" });
  #dialog = new Dialog();
  #data;
  #map;
  #mapElement = html("section");
  #onChoose;
  #shown = null;

  /**
   * `data` has the page's `houses` and `locators`. `onChoose({round, locator})` asks for another state.
   * `moreKeys` describes the page's own keys.
   */
  constructor(parent, data, onChoose, moreKeys = []) {
    const keys = ["← → round", ...moreKeys].join(" · ");
    this.#data = data;
    this.#onChoose = onChoose;
    parent.classList.add("screen");
    fill(
      parent,
      html("header", { class: "top" }, html("div", {}, this.heading, this.#about), this.navigation),
      html("div", { class: "steps" }, this.#rounds, html("span", { class: "muted keys" }, keys), this.#locators),
      html(
        "div",
        { class: "stage" },
        this.#mapElement,
        html("div", { class: "side" }, this.#dialog.element, this.#photo, this.#findings),
      ),
    );
    this.#map = new HouseMap(this.#mapElement);
    const toRound = (choose) => () => !parent.hidden && this.#choose({ round: choose(this.#shown.round) });
    onKeys(document, {
      ArrowLeft: toRound((round) => Math.max(round - 1, 1)),
      ArrowRight: toRound((round) => round + 1),
      Home: toRound(() => 1),
      End: toRound(() => null),
    });
  }

  /** Show `episode` after `round`, by default the one that was scored, with the guess of the Locator at `locator`. */
  show(episode, title, { round, locator = 0 }) {
    const house = this.#data.houses[episode.house];
    const play = episode.plays[locator];
    round = Number.isInteger(round) && round >= 1 ? Math.min(round, play.scored) : play.scored;
    const stage = episode.rounds[round - 1];
    const outcome = play.outcomes[round] ?? {};
    const marks = {
      ...outcome,
      truth: stage.truth,
      walk: episode.walk.slice(0, stage.walked),
      others: round === play.scored ? otherGuesses(episode, locator) : [],
    };
    this.#showMap(house, marks, episode !== this.#shown?.episode);
    this.#shown = { episode, round, locator, scored: play.scored };

    fill(this.heading, title);
    const size = `${count(house.points.length, "node")} · ${count(house.floorCount, "floor")}`;
    fill(this.#about, `House ${house.id} · ${size}`);
    fillKeepingFocus(
      this.#rounds,
      roundButtons(play, round, (chosen) => this.#choose({ round: chosen })),
    );
    const toLocator = (chosen) => this.#choose({ locator: chosen, round: null });
    fillKeepingFocus(this.#locators, locatorButtons(this.#data.locators, episode.plays, locator, toLocator));
    const pressed = this.#rounds.querySelector("[aria-pressed=true]");
    this.#rounds.scrollLeft = pressed.offsetLeft - this.#rounds.clientWidth / 2;

    const evidence = outcome.evidence ?? {};
    const wrong = marks.guess !== marks.truth;
    const words = evidenceWords({ guess: wrong ? evidence[marks.guess] : [], truth: evidence[marks.truth] });
    this.#dialog.show(episode.dialog, { heard: stage.heard, words });
    this.#photo.hidden = !stage.photo;
    if (stage.photo) this.#photo.src = stage.photo;
    fill(
      this.#findings,
      findings(house, marks, outcome, (node) => this.#map.find(node)),
    );
  }

  /** A new episode opens on the floors that matter. Later, floors change only to keep the marks in sight. */
  #showMap(house, marks, isNew) {
    const nodes = [marks.guess, marks.truth, ...marks.others.map(({ node }) => node)];
    if (isNew) return this.#map.showHouse(house, marks, floorsOf(house, nodes));
    this.#map.showMarks(marks);
    this.#map.includeFloorsOf(nodes);
  }

  #choose(change) {
    const { round, locator, scored } = { ...this.#shown, ...change };
    this.#onChoose({ round: round && round < scored ? round : null, locator });
  }
}

/** The other Locators' guesses, with one label for each node. */
function otherGuesses(episode, locator) {
  const guesses = episode.plays.map((play, index) => ({ node: scoredOutcome(play).guess, index }));
  const others = guesses.filter(({ node, index }) => index !== locator && node != null);
  return [...Map.groupBy(others, ({ node }) => node)].map(([node, group]) => ({
    node,
    label: group.map(({ index }) => letter(index)).join(" "),
  }));
}
