// The box in which a message is written.

import { html } from "led/common/dom.js";

export class Composer {
  /** `onSend(text)` returns, or promises, whether the message was taken. The box is then emptied. */
  constructor({ label, placeholder, action, maxCharacters, onSend, onInput }) {
    const submit = async (event) => {
      event.preventDefault();
      const sent = this.text;
      if (sent && (await onSend(sent)) && this.text === sent) this.box.value = "";
    };
    const onkeydown = (event) => event.key === "Enter" && !event.isComposing && submit(event);
    const attributes = { rows: 2, maxlength: maxCharacters, placeholder, dir: "auto", enterkeyhint: "send" };
    this.box = html("textarea", { ...attributes, "aria-label": label, onkeydown, oninput: onInput });
    const send = html("button", { class: "primary" }, action);
    this.element = html("form", { class: "composer", onsubmit: submit }, this.box, send);
  }

  get text() {
    return this.box.value.replaceAll("\n", " ").trim().toWellFormed();
  }
}
