// The view "Be the Locator": question the Observer, and name its node.

import { Dialog } from "led/common/dialog.js";
import { button, fill, html, pageData } from "led/common/dom.js";
import { count } from "led/common/format.js";
import { HouseMap } from "led/map/map.js";
import { findings } from "led/replay/findings.js";
import { request } from "led/serve/api.js";
import { Composer } from "led/serve/composer.js";
import { Frame, houseList } from "led/serve/frame.js";
import { Game } from "led/serve/game.js";
import { Score } from "led/serve/score.js";

const data = pageData();
const frame = new Frame(data);
const game = new Game(frame, "locator", show);
const score = new Score();
const dialog = new Dialog("Locator");
const map = new HouseMap(frame.main, {
  actionsFor: (node) => !game.state.result && button("Guess this node", () => game.play(node), { class: "primary" }),
});
let house = null;

const composer = new Composer({
  label: "Your message",
  placeholder: "Ask a question, or give an order such as: Go to the couch",
  action: "Send",
  maxCharacters: data.maxCharacters,
  onSend: (text) => game.play(text),
});
const suggestions = html("div", { class: "chips suggestions" });
const status = html("p", { class: "muted", role: "status" }, "Starting a game…");
const search = html("input", {
  type: "search",
  "aria-label": "Find on the map",
  placeholder: "Find on the map: red couch",
  oninput: markFound,
});
const playing = html("div", { class: "card writing" }, status, suggestions, composer.element);
const results = html("div", { class: "findings" });
const houses = houseList(data.houses, newGame, "Any house");
const again = button("New game", newGame);
frame.main.prepend(search);
fill(frame.controls, houses, again);
fill(frame.side, dialog.element, playing, score.element, results);

function newGame() {
  game.start(houses.value === "" ? null : Number(houses.value));
}

async function show(state, isNew) {
  if (isNew) {
    house = await request(`houses/${state.house}`);
    search.value = "";
    map.showHouse(house);
  }
  dialog.show(state.dialog);
  playing.hidden = search.hidden = Boolean(state.result);
  results.hidden = score.element.hidden = !state.result;
  again.className = state.result ? "primary" : "";
  if (state.result) return showResult(state);

  const left = state.messagesLeft;
  const offer = left ? `You may send ${count(left, "more message")}.` : "No messages are left.";
  fill(status, `An Observer is somewhere in house ${house.id}. ${offer} To guess, choose a node on the map.`);
  const unasked = data.questions.filter((text) => !state.dialog.includes(text)).slice(0, 2);
  fill(
    suggestions,
    unasked.map((text) => button(text, () => game.play(text), { class: "chip" })),
  );
  composer.element.hidden = suggestions.hidden = !left;
}

/** Mark the nodes that have a caption, or a room, with every word of the search. */
function markFound() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (text) => words.length > 0 && words.every((word) => text.toLowerCase().includes(word));
  const matching = house.texts.map(matches);
  const isFound = (node) => house.captions[node].some((text) => matching[text]) || matches(house.rooms?.[node] ?? "");
  map.showMarks({ found: [...house.points.keys()].filter(isFound) });
}

function showResult({ key, result: { person, model, truth, walk } }) {
  const others = model?.guess != null ? [{ node: model.guess, label: data.locator }] : [];
  const marks = { ...person, truth, walk, others, belief: model?.belief, evidence: model?.evidence };
  map.pin(null);
  map.showMarks(marks);
  map.includeFloorsOf([person.guess, truth, model?.guess]);
  fill(
    results,
    model?.forfeit && html("p", { class: "notice far" }, model.forfeit),
    model?.belief && html("p", { class: "muted" }, `Probabilities and evidence are those of ${data.locator}.`),
    findings(house, marks, person, (node) => map.find(node)),
  );
  score.show(key, { "Your error": person.error, ...(model && { [`Error of ${data.locator}`]: model.error ?? null }) });
}

game.resume();
