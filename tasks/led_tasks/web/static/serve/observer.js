// The view "Be the Observer": look around, walk, and answer the Locator.

import { Dialog } from "led/common/dialog.js";
import { button, fill, fillKeepingFocus, html, onKeys, pageData } from "led/common/dom.js";
import { Composer } from "led/serve/composer.js";
import { sectorOf } from "led/serve/directions.js";
import { Frame } from "led/serve/frame.js";
import { Game } from "led/serve/game.js";
import { Score } from "led/serve/score.js";
import { surroundings } from "led/serve/surroundings.js";

const data = pageData();
const frame = new Frame(data);
const game = new Game(frame, "observer", show);
const score = new Score();
const dialog = new Dialog("Observer");
let facing = 0; // the sector that lies ahead

const composer = new Composer({
  label: "Your reply",
  placeholder: "Say what you see",
  action: "Reply",
  maxCharacters: data.maxCharacters,
  onSend: (text) => game.play(text),
});
const where = html("h2");
const sight = html("div", { class: "sight" });
const status = html("p", { class: "muted", role: "status" }, "Starting a game…");
const playing = html("div", { class: "card writing" }, status, composer.element);
const again = button("New game", () => game.start());
const turning = [button("Turn left", () => turn(-1)), button("Turn right", () => turn(1))];
frame.main.className = "card looking";
fill(frame.controls, again);
fill(frame.main, html("header", {}, where, html("div", { class: "chips" }, turning)), sight);
fill(frame.side, dialog.element, playing, score.element);

function show({ key, view, dialog: messages, result }, isNew) {
  if (isNew) facing = 0;
  dialog.show(messages);
  playing.hidden = Boolean(result);
  score.element.hidden = !result;
  again.className = result ? "primary" : "";
  const advice = view.exits.length ? "You may walk through exits before you reply." : "Reply before you walk on.";
  fill(status, `Help the Locator to find where you are. ${advice}`);
  look();
  if (result) score.show(key, { [`Error of ${data.locator}`]: result.forfeit ? null : result.error });
}

function look() {
  const { view, result } = game.state;
  fill(where, view.room ? `You are in: ${view.room}` : "Around you");
  fillKeepingFocus(sight, surroundings(result ? { ...view, exits: [] } : view, facing, walk));
}

function turn(sectors) {
  if (!game.state) return;
  facing = (facing + sectors + 8) % 8;
  look();
}

/** After a step, the Observer faces the way that it walked. */
async function walk(number) {
  const exit = !game.state?.result && game.state?.view.exits[number];
  if (exit && (await game.play(number))) turn(sectorOf(exit.heading, facing));
}

const byNumber = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((key) => [key, () => walk(key - 1)]);
onKeys(document, { ArrowLeft: () => turn(-1), ArrowRight: () => turn(1), ...Object.fromEntries(byNumber) });
game.resume();
