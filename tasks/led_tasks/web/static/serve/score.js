// The errors of a game that has ended, and their mean over this tab's games.

import { html } from "led/common/dom.js";
import { count, metres, severity } from "led/common/format.js";

export class Score {
  #errors = new Map(); // by player, and then by the key of the game

  /** A tile with the `error` of `player` in the game `key`. `error` is null if the player did not guess. */
  tile(player, key, error) {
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
