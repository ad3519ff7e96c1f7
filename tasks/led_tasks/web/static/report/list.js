// The list of episodes, as the query filters and sorts it.

import { button, fill, fillKeepingFocus, html } from "led/common/dom.js";
import { count } from "led/common/format.js";
import { excerpt, makeColumns } from "led/report/columns.js";
import { Filters } from "led/report/filters.js";
import { locatorIndex, matching, outcomeFilters, searchTerms, sorted } from "led/report/query.js";

const ROWS_AT_A_TIME = 100;

export class EpisodeList {
  /** The rows that the query leaves, in order. */
  shown = [];
  #summary = html("p", { class: "muted summary", role: "status" });
  #header = html("tr");
  #body = html("tbody");
  #more = button("Show more", () => this.#extend(this.#body.rows.length + ROWS_AT_A_TIME), { class: "more" });
  #rows;
  #locators;
  #onChange;
  #columns;
  #terms;

  /** `onChange` is called with the part of the query that the user changed. */
  constructor(rows, locators, onChange) {
    this.#rows = rows;
    this.#locators = locators;
    this.#onChange = onChange;
    this.filters = new Filters(rows, locators, onChange);
    const table = html("table", { class: "episodes" }, html("thead", {}, this.#header), this.#body);
    const content = [this.filters.element, this.#summary, html("div", { class: "scrolls" }, table), this.#more];
    this.element = html("section", { class: "card", "aria-label": "Episodes" }, content);
    new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && this.#more.click()).observe(this.#more);
  }

  show(query) {
    const at = locatorIndex(this.#locators, query.locator);
    const outcomes = outcomeFilters(at, this.#locators.length);
    const found = matching(this.#rows, query);
    const kept = Object.hasOwn(outcomes, query.show) ? found.filter(outcomes[query.show].test) : found;
    this.#columns = makeColumns(this.#rows, this.#locators, at);
    this.#terms = searchTerms(query.search);
    const order = this.#order(query.sort, at);
    this.shown = sorted(kept, order.column.value, order.descending);

    this.filters.show(query, outcomes, found);
    fill(this.#summary, summary(kept, this.#rows.length, at));
    const headings = this.#columns.map((column) => this.#heading(column, order));
    fillKeepingFocus(this.#header, headings, html("th", { class: "excerpt" }, "Dialog"));
    fill(this.#body);
    this.#extend(ROWS_AT_A_TIME);
  }

  /** Put the keyboard on the row of `episode`, and bring that row into sight. */
  focus(episode) {
    const position = this.shown.findIndex((row) => row.episode === episode);
    if (position < 0) return;
    this.#extend(position + ROWS_AT_A_TIME);
    this.#body.rows[position].querySelector("a").focus();
  }

  /** `sort` is a column's key, after a minus sign for descending. The default is the worst error first. */
  #order(sort = "", at) {
    const chosen = this.#columns.find(({ key }) => key === sort.replace(/^-/, ""));
    if (chosen) return { column: chosen, descending: sort.startsWith("-") };
    const error = this.#columns.filter(({ key }) => key.startsWith("error"))[at];
    return { column: error ?? this.#columns[0], descending: Boolean(error) };
  }

  #heading(column, order) {
    const active = column === order.column;
    const descendNext = active ? !order.descending : column.numeric;
    const sort = () => this.#onChange({ sort: (descendNext ? "-" : "") + column.key });
    const direction = order.descending ? "descending" : "ascending";
    const attributes = { class: cellClass(column), "aria-sort": active && direction };
    return html("th", attributes, button(column.title, sort, { "data-key": column.key }));
  }

  /** Thousands of rows would make every key press slow, so rows are added as they come into sight. */
  #extend(length) {
    this.#body.append(...this.shown.slice(this.#body.rows.length, length).map((row) => this.#row(row)));
    this.#more.hidden = this.#body.rows.length === this.shown.length;
  }

  #row(row) {
    const cell = (column) => html("td", { class: cellClass(column) }, (column.cell ?? column.value)(row));
    const open = ({ target, currentTarget }) => target.matches("a") || currentTarget.querySelector("a").click();
    const dialog = html("td", { class: "excerpt", dir: "auto" }, excerpt(row.episode, this.#terms));
    return html("tr", { onclick: open }, this.#columns.map(cell), dialog);
  }
}

function cellClass({ key, numeric }) {
  return numeric ? `${key} numeric` : key;
}

function summary(rows, total, at) {
  if (!rows.length) return "No episode matches.";
  const errors = rows.map((row) => row.errors[at]).filter((error) => error !== null);
  const mean = errors.reduce((sum, error) => sum + error, 0) / errors.length;
  const share = rows.length < total ? `${rows.length.toLocaleString("en")} of ` : "";
  return `${share}${count(total, "episode")}${errors.length ? ` · mean error ${mean.toFixed(2)} m` : ""}`;
}
