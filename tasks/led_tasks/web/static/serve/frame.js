// What the three views have in common: the links between them, two columns, and a line for errors.

import { fill, html, select } from "led/common/dom.js";
import { RequestError } from "led/serve/api.js";

export class Frame {
  controls = html("div", { class: "controls" });
  main = html("section");
  side = html("div", { class: "side" });
  #error = html("p", { class: "notice far", role: "alert", hidden: true });
  #root = document.querySelector("main");
  #pending = 0;

  /** `data` is the page's. */
  constructor({ view, views, recording }) {
    const links = Object.entries(views).map(([name, title]) =>
      html("a", { href: `/${name}`, "aria-current": name === view && "page" }, title),
    );
    const recorded = recording && view !== "locate" && html("span", { class: "muted" }, "Games are recorded");
    this.#root.className = `screen served ${view}-view`;
    fill(
      this.#root,
      html("header", { class: "top" }, html("nav", { class: "tabs" }, links), recorded, this.controls),
      this.#error,
      html("div", { class: "stage" }, this.main, this.side),
    );
  }

  get busy() {
    return this.#pending > 0;
  }

  /** Run `work`, which talks to the server, and show its error if it fails. Returns whether it succeeded. */
  async attempt(work) {
    this.#root.ariaBusy = ++this.#pending > 0;
    try {
      await work();
      this.#error.hidden = true;
      return true;
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      fill(this.#error, `Error: ${error.message}`).hidden = false;
      this.#error.scrollIntoView({ block: "nearest" });
      return false;
    } finally {
      this.#root.ariaBusy = --this.#pending > 0;
    }
  }
}

/** A list of the houses, whose values are their positions. `first` is an extra choice with no value. */
export function houseList(houses, onChoose, first) {
  const choices = houses.map((id, number) => [number, id]);
  const list = select("House", first ? [["", first], ...choices] : choices, onChoose);
  list.hidden = Boolean(first) && houses.length === 1;
  return list;
}
