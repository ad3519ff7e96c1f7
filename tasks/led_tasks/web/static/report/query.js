// Searching, filtering and sorting episodes. A query is the part of the address that says how:
// {search, house, room, show, sort, locator}.

import { probabilityOf } from "led/common/belief.js";
import { letter } from "led/common/format.js";
import { scoredOutcome } from "led/replay/steps.js";

const CLEAR_LEAD_METRES = 3;
const collator = new Intl.Collator("en", { numeric: true });

/** One row per episode, with what the list shows and searches. */
export function makeRows({ episodes, houses }) {
  return episodes.map((episode) => {
    const house = houses[episode.house];
    const outcomes = episode.plays.map(scoredOutcome);
    const truths = episode.plays.map((play) => episode.rounds[play.scored - 1].truth);
    const room = house.rooms?.[episode.rounds.at(-1).truth ?? outcomes[0].guess] ?? "";
    const text = [episode.id, house.id, ...episode.dialog].join("\n").toLowerCase();
    return { episode, house, room, outcomes, truths, text, errors: outcomes.map(({ error }) => error ?? null) };
  });
}

/** The index of the Locator that `text`, a letter, names. The default is the first. */
export function locatorIndex(locators, text) {
  return Math.max(
    0,
    locators.findIndex((_, index) => letter(index) === text),
  );
}

/** The words and "quoted phrases" of a search, in lower case. */
export function searchTerms(search = "") {
  return [...search.toLowerCase().matchAll(/"([^"]+)"|([^\s"]+)/g)].map(([, phrase, word]) => phrase ?? word);
}

/** The kinds of outcome that can be shown by themselves, for the Locator at index `at`. */
export function outcomeFilters(at, locatorCount) {
  const within = (metres) => (row) => row.outcomes[at].guess != null && (row.errors[at] ?? Infinity) <= metres;
  const leads = (sign) => (row) =>
    row.errors.every((error, index) => index === at || sign * (error - row.errors[at]) > CLEAR_LEAD_METRES);
  const filters = {
    exact: { label: "Exact", test: within(0) },
    near: { label: "Within 3 m", test: within(3) },
    off: { label: "3 to 10 m", test: (row) => within(10)(row) && !within(3)(row) },
    far: { label: "Over 10 m", test: (row) => row.errors[at] > 10 },
    floor: { label: "Wrong floor", test: (row) => onWrongFloor(row, at) },
    hedged: { label: "Guess is not the likeliest", test: (row) => Boolean(row.outcomes[at].reason) },
    forfeit: { label: "No guess", test: (row) => Boolean(row.outcomes[at].forfeit) },
  };
  if (locatorCount === 1) return filters;
  return {
    ...filters,
    differ: { label: "Guesses differ", test: (row) => new Set(row.outcomes.map(({ guess }) => guess)).size > 1 },
    best: { label: `${letter(at)} is best by over ${CLEAR_LEAD_METRES} m`, test: leads(1) },
    worst: { label: `${letter(at)} is worst by over ${CLEAR_LEAD_METRES} m`, test: leads(-1) },
  };
}

export function truthProbability(row, at) {
  return probabilityOf(row.outcomes[at].belief, row.truths[at]);
}

/** How far apart the Locators' errors are. */
export function errorGap({ errors }) {
  return errors[0] === null ? null : Math.max(...errors) - Math.min(...errors);
}

/** The rows that pass the search and the house and room filters. */
export function matching(rows, { search, house, room }) {
  const terms = searchTerms(search);
  const inPlace = (row) => (!house || row.house.id === house) && (!room || row.room === room);
  return rows.filter((row) => inPlace(row) && terms.every((term) => row.text.includes(term)));
}

/** `rows` in the order of `value(row)`. Rows without a value come last either way. */
export function sorted(rows, value, descending) {
  const compare = (a, b) => (typeof a === "string" ? collator.compare(a, b) : a - b);
  return rows
    .map((row) => [value(row), row])
    .sort(([a], [b]) => (a === null) - (b === null) || (a === null ? 0 : compare(a, b) * (descending ? -1 : 1)))
    .map(([, row]) => row);
}

function onWrongFloor({ house, outcomes, truths }, at) {
  const { guess } = outcomes[at];
  return guess != null && truths[at] != null && house.floors[guess] !== house.floors[truths[at]];
}
