// This tab's game on the server.

import { request } from "led/serve/api.js";

export class Game {
  /** What the server last said about the game, or null before the first. */
  state = null;
  #frame;
  #role;
  #onChange;

  /** `onChange(state, isNew)` follows each answer of the server. */
  constructor(frame, role, onChange) {
    this.#frame = frame;
    this.#role = role;
    this.#onChange = onChange;
    // The key is stored only while the page is away. A reload then finds it, but a copy of the tab does not.
    addEventListener("pagehide", () => this.state && sessionStorage.setItem(role, this.state.key));
    addEventListener("pageshow", ({ persisted }) => persisted && sessionStorage.removeItem(role));
  }

  /** Go on with the game that this tab had before a reload, or else start one. */
  resume() {
    const key = sessionStorage.getItem(this.#role);
    sessionStorage.removeItem(this.#role);
    const fresh = () => request("games", { role: this.#role });
    return this.#update(() => (key ? request(`games/${key}`).catch(fresh) : fresh()));
  }

  start(house = null) {
    return this.#update(() => request("games", { role: this.#role, house }));
  }

  /** `action` is a message, or the number of a node or an exit. */
  play(action) {
    return this.state !== null && this.#update(() => request(`games/${this.state.key}`, { action }));
  }

  /** One request at a time, so that a double click is one move. Returns whether it succeeded. */
  async #update(ask) {
    if (this.#frame.busy) return false;
    return this.#frame.attempt(async () => {
      const state = await ask();
      const isNew = state.key !== this.state?.key;
      this.state = state;
      await this.#onChange(state, isNew);
    });
  }
}
