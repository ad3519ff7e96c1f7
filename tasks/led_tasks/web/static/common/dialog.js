// The dialog, as a list of messages.

import { fill, html } from "led/common/dom.js";
import { highlight } from "led/common/highlight.js";

const SPEAKERS = ["Locator", "Observer"];

export class Dialog {
  element = html("ol", { class: "dialog", "aria-label": "Dialog", tabindex: 0 });

  /** `user` is the speaker whom the user plays, if any. New messages are then read out by screen readers. */
  constructor(user = null) {
    this.user = user;
    if (user) this.element.setAttribute("aria-live", "polite");
  }

  /** Messages after the first `heard` are faded. `words` are the `kinds` of `highlight`. */
  show(messages, { heard = messages.length, words = new Map() } = {}) {
    const items = messages.map((message, turn) => {
      const speaker = SPEAKERS[turn % 2];
      const stressed = speaker !== (this.user ?? "Locator"); // what the user needs to read: by default, the replies
      return html(
        "li",
        { class: `${stressed ? "stressed" : "plain"} ${turn < heard ? "heard" : "unheard"}` },
        html("span", { class: "speaker" }, speaker === this.user ? "You" : speaker),
        html("p", { dir: "auto" }, turn < heard ? highlight(message, words) : message),
      );
    });
    fill(this.element, items);
    requestAnimationFrame(() => this.#scrollTo(items[heard - 1])); // by then, the rest of the page has taken its room
  }

  /** Unlike `scrollIntoView`, this never scrolls the page. */
  #scrollTo(item) {
    this.element.scrollTop = item ? item.offsetTop + item.offsetHeight + 12 - this.element.clientHeight : 0;
  }
}
