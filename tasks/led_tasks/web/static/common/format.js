// Numbers and places in words.

export function metres(value) {
  return `${value.toFixed(1)} m`;
}

export function percent(probability) {
  if (probability < 0.001) return "<0.1%";
  return `${(100 * probability).toFixed(probability < 0.0995 ? 1 : 0)}%`;
}

/** "1 episode", "4,000 episodes". */
export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** The room of a node, or its number where rooms are not known. */
export function placeName(house, node) {
  return house.rooms?.[node] ?? `node ${node}`;
}

/** The letter that stands for the Locator at `index`, where there are several. */
export function letter(index) {
  return index < 26 ? String.fromCharCode(65 + index) : String(index + 1);
}

/** The class that colours an error: within 3 m, within 10 m, or further. */
export function severity(error) {
  if (error <= 3) return "near";
  return error <= 10 ? "off" : "far";
}
