// Building elements. Strings become text nodes, so nothing that a user wrote is ever read as markup.

const SVG = "http://www.w3.org/2000/svg";

/** An HTML element. In `attributes`, `onclick` and the like are listeners, and `style` is an object. */
export function html(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

/** An SVG element, as `html`. */
export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS(SVG, tag), attributes, children);
}

/** Replace the children of `element`. Arrays are flattened, and null, undefined and false are left out. */
export function fill(element, ...children) {
  const content = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (isPresent(child)) content.append(child);
  }
  element.replaceChildren(content);
  return element;
}

/** As `fill`, for controls that are rebuilt on use: the one with the same `data-key` keeps the focus. */
export function fillKeepingFocus(element, ...children) {
  const key = element.contains(document.activeElement) ? document.activeElement.dataset.key : undefined;
  fill(element, ...children);
  if (key !== undefined) element.querySelector(`[data-key="${key}"]`)?.focus({ preventScroll: true });
}

export function button(content, onclick, attributes = {}) {
  return html("button", { type: "button", onclick, ...attributes }, content);
}

/** A button that shows only a symbol. `label` is for screen readers and the tooltip. */
export function iconButton(symbol, label, onclick) {
  return button(symbol, onclick, { class: "icon", "aria-label": label, title: label });
}

/** A drop-down list of [value, text] pairs. */
export function select(label, choices, onchange) {
  const options = choices.map(([value, text]) => html("option", { value }, text));
  return html("select", { "aria-label": label, onchange: (event) => onchange(event.target.value) }, options);
}

/** The data that Python put in the page. */
export function pageData() {
  return JSON.parse(document.getElementById("data").textContent);
}

/** Call `actions[event.key]` on a key press within `target`, unless the key is being used for something else. */
export function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    const modified = event.altKey || event.ctrlKey || event.metaKey;
    const typing = event.target.matches("input, textarea, select");
    if (event.defaultPrevented || modified || typing || !Object.hasOwn(actions, event.key)) return;
    if (actions[event.key]() !== false) event.preventDefault();
  });
}

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (!isPresent(value)) continue;
    if (name.startsWith("on")) {
      element.addEventListener(name.slice(2), value);
    } else if (name === "style") {
      for (const [property, setting] of Object.entries(value)) element.style.setProperty(property, setting);
    } else {
      element.setAttribute(name, value === true ? "" : value);
    }
  }
  return children.length ? fill(element, children) : element;
}

function isPresent(value) {
  return value !== null && value !== undefined && value !== false;
}
