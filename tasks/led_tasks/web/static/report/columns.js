// The columns of the list of episodes.

import { link } from "led/common/address.js";
import { html } from "led/common/dom.js";
import { letter, metres, percent } from "led/common/format.js";
import { highlight } from "led/common/highlight.js";
import { errorBadge } from "led/replay/steps.js";
import { errorGap, truthProbability } from "led/report/query.js";

const CONTEXT_CHARACTERS = 30;
const EXCERPT_CHARACTERS = 240;

/**
 * Each column has a `key`, a `title`, a `value(row)` to sort by, and optionally a `cell(row)` to show instead.
 * A column of numbers is first sorted from high to low. `at` is the index of the chosen Locator.
 */
export function makeColumns(rows, locators, at) {
  const labelled = rows.some((row) => row.errors[0] !== null);
  const several = locators.length > 1;
  const locator = at ? letter(at) : null;
  const number = (key, title, value, format) => ({
    key,
    title,
    value,
    numeric: true,
    cell: (row) => value(row) !== null && format(value(row), row),
  });
  const errors = locators.map((_, index) =>
    number(
      several ? `error${letter(index)}` : "error",
      several ? `Error ${letter(index)}` : "Error",
      (row) => row.errors[index],
      (_, row) => errorBadge(row.outcomes[index]),
    ),
  );
  const columns = [
    {
      key: "episode",
      title: "Episode",
      value: (row) => row.episode.id,
      cell: ({ episode }) => html("a", { href: link({ episode: episode.id, locator }) }, episode.id),
    },
    ...errors,
    several && number("gap", "Gap", errorGap, metres),
    number("truth", several ? `P(truth) ${letter(at)}` : "P(truth)", (row) => truthProbability(row, at), percent),
    { key: "house", title: "House", value: (row) => row.house.id },
    { key: "room", title: labelled ? "Room" : "Guessed room", value: (row) => row.room || null },
    number("rounds", "Rounds", (row) => row.episode.rounds.length, String),
  ];
  return columns.filter((column) => column && rows.some((row) => column.value(row) !== null));
}

/** The first reply, or the first place where the search matches the dialog. */
export function excerpt({ dialog }, terms) {
  const positions = (message) => terms.map((term) => message.toLowerCase().indexOf(term)).filter((at) => at >= 0);
  const found = dialog.find((message) => positions(message).length);
  const start = found ? Math.max(0, Math.min(...positions(found)) - CONTEXT_CHARACTERS) : 0;
  const text = (found ?? dialog[1] ?? dialog[0] ?? "").slice(start, start + EXCERPT_CHARACTERS);
  const kinds = new Map(terms.map((term) => [term, "match"]));
  return [start > 0 && "…", highlight(text, kinds, { wholeWords: false })];
}
