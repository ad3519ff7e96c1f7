// The state of a page, kept after the # of its address so that it can be linked to.

export function readAddress() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** The link for `state`. Empty values are left out. */
export function link(state) {
  const entries = Object.entries(state).filter(([, value]) => value !== "" && value !== null && value !== undefined);
  return `#${new URLSearchParams(entries)}`;
}

/** Change the address without adding a step to the browser's history. */
export function replaceAddress(state) {
  history.replaceState(null, "", link(state));
}
