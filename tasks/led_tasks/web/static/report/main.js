// The report: an overview with a list of episodes, or one episode, as the address says.

import { link, readAddress, replaceAddress } from "led/common/address.js";
import { fill, fillKeepingFocus, html, onKeys, pageData } from "led/common/dom.js";
import { letter } from "led/common/format.js";
import { EpisodeView } from "led/replay/episode.js";
import { figures } from "led/report/figures.js";
import { EpisodeList } from "led/report/list.js";
import { locatorIndex, makeRows } from "led/report/query.js";

const data = pageData();
const episodes = new Map(data.episodes.map((episode) => [episode.id, episode]));
const overview = html("div", { class: "overview" });
const detail = html("div", { hidden: true });
const missing = html("p", { class: "notice far", role: "alert", hidden: true });
fill(document.querySelector("main"), overview, detail);

let query = null; // of the list. It outlasts a visit to an episode, so that Next follows the list.
let opened = null;
let scrolledTo = 0;

const list = new EpisodeList(makeRows(data), data.locators, (change) => {
  replaceAddress({ ...query, ...change });
  route();
});
const view = new EpisodeView(detail, data, chooseWithinEpisode, ["n next", "p previous", "l list"]);
const heading = html("header", {}, html("h1", {}, data.title), html("p", { class: "muted" }, data.protocol));
fill(overview, heading, missing, figures(data), list.element);

function route() {
  const { episode: id, round, ...rest } = readAddress();
  const episode = episodes.get(id);
  if (!query || (!episode && link(rest) !== link(query))) {
    query = rest;
    list.show(query);
  }
  missing.hidden = id === undefined || episode !== undefined;
  fill(missing, `This report has no episode ${id}.`);
  if (episode && !opened) scrolledTo = scrollY;
  overview.hidden = Boolean(episode);
  detail.hidden = !episode;
  if (episode) showEpisode(episode, Number(round), rest.locator);
  else showOverview();
  opened = episode;
}

function chooseWithinEpisode({ round, locator }) {
  replaceAddress({ episode: opened.id, round, locator: locator ? letter(locator) : null });
  route();
}

function showOverview() {
  document.title = data.title;
  if (!opened) return;
  scrollTo(0, scrolledTo);
  list.focus(opened);
}

function showEpisode(episode, round, locator) {
  document.title = `Episode ${episode.id} · ${data.title}`;
  view.show(episode, `Episode ${episode.id}`, { round, locator: locatorIndex(data.locators, locator) });
  const position = list.shown.findIndex((row) => row.episode === episode);
  const step = (key, text, row) => {
    const href = position >= 0 && row && link({ episode: row.episode.id, locator });
    return html("a", { class: "button", href, "data-key": key }, text);
  };
  fillKeepingFocus(
    view.navigation,
    html("a", { class: "button", href: link(query), "data-key": "l" }, "All episodes"),
    step("p", "Previous", list.shown[position - 1]),
    position >= 0 && html("span", { class: "muted" }, `${position + 1} of ${list.shown.length}`),
    step("n", "Next", list.shown[position + 1]),
  );
  if (episode !== opened) scrollTo(0, 0);
  if (!opened) view.heading.focus();
}

const follow = (key) => () => Boolean(opened) && view.navigation.querySelector(`[data-key=${key}]`).click();
onKeys(document, { n: follow("n"), p: follow("p"), l: follow("l"), "/": () => !opened && list.filters.search.focus() });
history.scrollRestoration = "manual";
addEventListener("hashchange", route);
route();
