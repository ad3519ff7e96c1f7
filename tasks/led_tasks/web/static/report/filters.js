// The search box and the filters above the list of episodes.

import { button, fillKeepingFocus, html, select } from "led/common/dom.js";
import { letter } from "led/common/format.js";

export class Filters {
  search = html("input", {
    type: "search",
    "aria-label": "Search",
    placeholder: "Search whole dialogs and ids",
    oninput: () => this.#onChange({ search: this.search.value }),
  });
  #chips = html("div", { class: "chips outcomes", role: "group", "aria-label": "Outcomes" });
  #lists;
  #onChange;

  /** `onChange` is called with the part of the query that the user changed. */
  constructor(rows, locators, onChange) {
    this.#onChange = onChange;
    const list = (key, label, choices) => select(label, choices, (value) => onChange({ [key]: value }));
    const among = (all, values) => [
      ["", all],
      ...[...new Set(values)]
        .filter(Boolean)
        .sort()
        .map((v) => [v, v]),
    ];
    const named = locators.map((name, index) => [index ? letter(index) : "", `${letter(index)}: ${name}`]);
    this.#lists = {
      house: list(
        "house",
        "House",
        among(
          "All houses",
          rows.map((row) => row.house.id),
        ),
      ),
      room: list(
        "room",
        "Room",
        among(
          "All rooms",
          rows.map((row) => row.room),
        ),
      ),
      locator: list("locator", "Locator", named),
    };
    const useful = Object.values(this.#lists).filter((element) => element.options.length > 1);
    const controls = html("div", { class: "controls", role: "search" }, this.search, useful);
    this.element = html("div", { class: "filters" }, controls, this.#chips);
  }

  /** `outcomes` are the filters of `outcomeFilters`, which are counted over `rows`. */
  show(query, outcomes, rows) {
    this.search.value = query.search ?? "";
    for (const [key, element] of Object.entries(this.#lists)) element.value = query[key] ?? "";
    const chips = [["", { label: "All", test: () => true }], ...Object.entries(outcomes)].map(([key, outcome]) => {
      const total = rows.filter(outcome.test).length;
      const pressed = key === (query.show ?? "");
      const content = [outcome.label, html("small", {}, total.toLocaleString("en"))];
      const attributes = { class: "chip", "data-key": key, "aria-pressed": String(pressed) };
      return (total > 0 || pressed || !key) && button(content, () => this.#onChange({ show: key }), attributes);
    });
    fillKeepingFocus(this.#chips, chips);
  }
}
