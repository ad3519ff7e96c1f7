// The Locate view: type, and watch the belief and its evidence change.

import { readAddress, replaceAddress } from "led/common/address.js";
import { Dialog } from "led/common/dialog.js";
import { button, fill, html, pageData } from "led/common/dom.js";
import { evidenceWords } from "led/common/highlight.js";
import { HouseMap } from "led/map/map.js";
import { findings } from "led/replay/findings.js";
import { request } from "led/serve/api.js";
import { Composer } from "led/serve/composer.js";
import { Frame, houseList } from "led/serve/frame.js";

const FOLLOW_UP = "Anything else?";
const data = pageData();
const frame = new Frame(data);
const map = new HouseMap(frame.main);
const dialog = new Dialog();
const results = html("div", { class: "findings" });

let house = null; // {number, ...the map's data}
let earlier = []; // the messages of the finished rounds
let updating = false;
let outdated = false; // whether something changed during the update

// A language model is paid by the call, so it is asked only when a round is added.
const onInput = data.costly ? null : update;
const question = html("input", { maxlength: data.maxCharacters, oninput: onInput });
const composer = new Composer({
  label: "The Observer's description",
  placeholder: "Describe a place, such as: I am by the sink in a small bathroom",
  action: "Add round",
  maxCharacters: data.maxCharacters,
  onInput,
  onSend: () => restart(currentDialog()),
});
const houses = houseList(data.houses, (number) => openHouse(Number(number)));
const undo = button("Edit last round", () => restart(earlier.slice(0, -2), ...earlier.slice(-2)));
fill(
  frame.controls,
  houses,
  undo,
  button("Clear", () => restart([])),
);
const asking = html("label", { class: "question" }, html("span", { class: "muted" }, "Locator asks"), question);
fill(frame.side, dialog.element, html("div", { class: "card writing" }, asking, composer.element), results);

function currentDialog() {
  return composer.text ? [...earlier, question.value.toWellFormed(), composer.text] : earlier;
}

/** Begin a new round after `messages`. */
function restart(messages, asked = messages.length ? FOLLOW_UP : data.openingQuestion, answer = "") {
  earlier = messages;
  question.value = asked;
  composer.box.value = answer;
  composer.box.focus({ preventScroll: true });
  undo.disabled = !earlier.length;
  dialog.element.hidden = !earlier.length;
  dialog.show(earlier);
  update();
}

async function openHouse(number) {
  houses.value = number;
  replaceAddress({ house: data.houses[number] });
  await frame.attempt(async () => {
    house = { number, ...(await request(`houses/${number}`)) };
    map.showHouse(house);
    // The Locator reads a house on its first request. Let it begin before the user has typed anything.
    fill(results, html("p", { class: "muted" }, "Reading the house…"));
    if (!data.costly) await locate(house, ["here"]);
  });
  update();
}

/** One request is in flight at a time. What is typed meanwhile goes into the next. */
async function update() {
  outdated = updating;
  if (updating || !house) return;
  const [asked, messages] = [house, currentDialog()];
  updating = true;
  await frame.attempt(async () => {
    const outcome = messages.length ? await locate(asked, messages) : null;
    if (asked === house) show(outcome);
  });
  updating = false;
  if (outdated) update();
}

function locate({ number }, messages) {
  // A description by itself is read exactly as `led locate` reads one.
  const alone = messages.length === 2 && messages[0] === data.openingQuestion;
  return request("locate", { house: number, messages: alone ? messages.slice(1) : messages });
}

function show(outcome) {
  map.showMarks(outcome ?? {});
  dialog.show(earlier, { words: evidenceWords({ guess: outcome?.evidence?.[outcome.guess] }) });
  const when = data.costly ? "each time that you add a round" : "as you type";
  const hint = html("p", { class: "muted" }, `The map shows where ${data.locator} thinks you are, ${when}.`);
  fill(results, outcome ? findings(house, outcome, outcome, (node) => map.find(node)) : hint);
}

restart([]);
openHouse(Math.max(0, data.houses.indexOf(readAddress().house)));
