// The report's figures: the metrics, their breakdowns, and the notes that go with them.

import { html } from "led/common/dom.js";
import { letter } from "led/common/format.js";
import { accuracyChart } from "led/report/curve.js";

/** A table is a list of rows of text, of which the first is the header. */
export function figures({ locators, metrics, breakdowns, curves, notes }) {
  const names = locators.map((name, index) => `${letter(index)}: ${name}`);
  const folded = breakdowns.map(({ title, rows }) => html("details", {}, html("summary", {}, title), table(rows)));
  const remarks = html(
    "ul",
    { class: "notes" },
    notes.map((note) => html("li", {}, note)),
  );
  const headline = locators.length === 1 ? metrics.map(tiles) : metrics.map(table);
  return html(
    "section",
    { class: "figures", "aria-label": "Figures" },
    html("div", { class: "card" }, headline, remarks, html("div", { class: "breakdowns" }, folded)),
    curves.length > 0 && accuracyChart(names, curves),
  );
}

function table([header, ...rows]) {
  const row = (tag) => (cells) =>
    html(
      "tr",
      {},
      cells.map((cell) => html(tag, {}, cell)),
    );
  const parts = [html("thead", {}, row("th")(header)), html("tbody", {}, rows.map(row("td")))];
  return html("div", { class: "scrolls", tabindex: 0 }, html("table", { class: "numbers" }, parts));
}

/** A table with one row, as large numbers. Its first cell only repeats the Locator's name. */
function tiles([header, row]) {
  const each = header.slice(1).map((name, index) => {
    const [value, spread] = row[index + 1].split(" ± ");
    return html("div", {}, html("dt", {}, name), html("dd", {}, value, spread && html("small", {}, ` ± ${spread}`)));
  });
  return html("dl", { class: "tiles" }, each);
}
