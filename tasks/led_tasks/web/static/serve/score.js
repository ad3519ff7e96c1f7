// The errors of a game that has ended, and their mean over this tab's games.

import { fill, html } from "led/common/dom.js";
import { count, metres, severity } from "led/common/format.js";

export class Score {
  element = html("dl", { class: "score", "aria-label": "Result", tabindex: -1, hidden: true });
  #errors = new Map(); // by player, and then by the key of the game

  /** Show the `errors` of the game `key`, by player. An error is null if that player did not guess. */
  show(key, errors) {
    fill(
      this.element,
      Object.entries(errors).map(([player, error]) => this.#tile(player, key, error)),
    );
    this.element.focus();
  }

  #tile(player, key, error) {
    if (error === null) return html("div", {}, html("dt", {}, player), html("dd", {}, "no guess"));
    if (!this.#errors.has(player)) this.#errors.set(player, new Map());
    const errors = [...this.#errors.get(player).set(key, error).values()];
    const mean = errors.reduce((sum, value) => sum + value) / errors.length;
    return html(
      "div",
      { class: severity(error) },
      html("dt", {}, player),
      html("dd", {}, metres(error)),
      errors.length > 1 && html("dd", { class: "muted" }, `mean ${metres(mean)} in ${count(errors.length, "game")}`),
    );
  }
}
