"use strict";
const byId = (id) => document.getElementById(id);
const { houses, episodes, report, size: [width, height] } = JSON.parse(byId("data").textContent);
let episode = null;

// All text goes through here, as text and never as markup.
function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function line(parent, kind, [x1, y1], [x2, y2]) {
  add(parent, "line", { class: kind, x1, y1, x2, y2 });
}

function mark(parent, kind, [x, y], r, shape = kind) {
  const outlines = {
    "guess": `M${x - r} ${y - r}l${2 * r} ${2 * r}m0 ${-2 * r}l${-2 * r} ${2 * r}`,
    "stairs": `M${x} ${y - r}l${r} ${2 * r}h${-2 * r}z`,
    "walk": `M${x - r} ${y - r}h${2 * r}v${2 * r}h${-2 * r}z`,
    "shortest-path": `M${x - r} ${y}h${2 * r}`,
  };
  if (shape in outlines) return add(parent, "path", { class: kind, d: outlines[shape] });
  return add(parent, "circle", { class: kind, cx: x, cy: y, r });
}

// A step to another floor is marked at both ends, since it leaves the panel.
function link(parent, house, kind, a, b, stairsKind = kind) {
  if (house.floors[a] === house.floors[b]) return line(parent, kind, house.points[a], house.points[b]);
  for (const node of [a, b]) mark(parent, stairsKind, house.points[node], 4, "stairs");
}

function drawHouse(house) {
  const map = byId("map");
  map.replaceChildren();
  map.setAttribute("viewBox", `0 0 ${width} ${height + 36}`);
  if (house.plan) add(map, "image", { href: house.plan, width, height });
  house.panels.forEach(([x, y, right, bottom], floor) => {
    add(map, "rect", { class: "panel", x, y, width: right - x, height: bottom - y });
    add(map, "text", { x: x + 6, y: y + 15 }, `Floor ${floor}`);
  });
  house.points.forEach((point) => mark(map, "node", point, Math.min(Math.max(house.scale / 6, 2), 4)));
  for (const [a, b, climbs] of house.edges) link(map, house, climbs ? "stairs" : "edge", a, b, "stairs");
  add(map, "g", { id: "game" });
  house.points.forEach((point, node) => {
    const target = mark(map, "target", point, Math.min(Math.max(house.scale / 2, 4), 10));
    target.addEventListener("pointerenter", (event) => showCaptions(house, node, event));
    target.addEventListener("pointerleave", () => { byId("captions").hidden = true; });
  });
  let x = 14;
  for (const kind of ["belief", "walk", "truth", "guess", "shortest-path", "stairs"]) {
    mark(map, kind, [x, height + 18], 5);
    add(map, "text", { x: x + 13, y: height + 22 }, kind.replace("-", " "));
    x += 42 + 6.5 * kind.length;
  }
  line(map, "bar", [width - 50 - house.bar * house.scale, height + 18], [width - 50, height + 18]);
  add(map, "text", { x: width - 44, y: height + 22 }, `${house.bar} m`);
}

function showCaptions(house, node, { clientX, clientY }) {
  const box = byId("captions");
  const lines = house.captions[node].map((number) => house.texts[number]);
  box.textContent = [`Node ${node}, ${house.viewpoints[node]}`, ...lines].join("\n");
  box.hidden = false;
  box.style.left = `${Math.max(0, Math.min(clientX + 16, innerWidth - box.offsetWidth))}px`;
  box.style.top = `${Math.max(0, Math.min(clientY + 16, innerHeight - box.offsetHeight))}px`;
}

function showRound(number) {
  const slider = byId("round");
  slider.value = number;
  const house = houses[episode.house], round = episode.rounds[slider.value - 1], game = byId("game");
  game.replaceChildren();
  for (const [node, chance] of round.belief) mark(game, "belief", house.points[node], 4 + 18 * Math.sqrt(chance));
  for (const [kind, nodes] of [["shortest-path", round.path], ["walk", round.walk]]) {
    nodes.slice(1).forEach((node, step) => link(game, house, kind, nodes[step], node));
  }
  for (const [kind, node, radius] of [["walk", round.walk[0], 4], ["truth", round.truth, 10], ["guess", round.guess, 6]]) {
    if (node != null) mark(game, kind, house.points[node], radius);
  }
  byId("dialog").replaceChildren();
  for (const message of episode.dialog.slice(0, round.heard)) add(byId("dialog"), "li", {}, message);
  byId("dialog").scrollTop = byId("dialog").scrollHeight;
  byId("photo").hidden = !round.photo;
  if (round.photo) byId("photo").src = round.photo;
  const outcome = round.error === null ? "" : `, error ${round.error.toFixed(1)} m`;
  byId("status").textContent = `${slider.value} of ${slider.max} in ${house.id}${outcome}`;
}

function drawCurve(points) {
  const svg = byId("curve"), at = (metres, share) => [44 + 18 * metres, 230 - 220 * share];
  for (const step of [0, 1, 2, 3, 4]) {
    line(svg, "grid", at(0, step / 4), at(20, step / 4));
    line(svg, "grid", at(5 * step, 0), at(5 * step, 1));
    add(svg, "text", { x: 38, y: at(0, step / 4)[1] + 4, "text-anchor": "end" }, `${25 * step}%`);
    add(svg, "text", { x: at(5 * step, 0)[0], y: 248, "text-anchor": "middle" }, `${5 * step} m`);
  }
  add(svg, "polyline", { class: "truth", points: points.map((point) => at(...point)).join(" ") });
}

function drawReport() {
  for (const note of report.notes) add(byId("notes"), "li", {}, note);
  for (const [name, rows] of report.tables) {
    add(byId("tables"), "h2", {}, name);
    const table = add(byId("tables"), "table");
    rows.forEach((cells, number) => {
      const row = add(table, "tr");
      for (const cell of cells) add(row, number ? "td" : "th", {}, cell);
    });
  }
  drawCurve(report.curve);
  episodes.forEach(({ id, error, house, dialog }, number) => {
    const row = add(byId("episodes").tBodies[0], "tr");
    add(add(row, "td"), "a", { href: `#${number + 1}` }, id);
    for (const cell of [error?.toFixed(1) ?? "-", houses[house].id, dialog[1] ?? ""]) add(row, "td", {}, cell);
  });
}

function route() {
  episode = episodes[report ? Number(location.hash.slice(1)) - 1 : 0] ?? null;
  byId("report").hidden = episode !== null;
  byId("replay").hidden = episode === null;
  byId("back").hidden = !report;
  if (episode === null) return;
  byId("round").max = episode.rounds.length;
  drawHouse(houses[episode.house]);
  showRound(1);
}

byId("round").addEventListener("input", (event) => showRound(event.target.value));
addEventListener("keydown", (event) => {
  const now = Number(byId("round").value);
  const next = { ArrowLeft: now - 1, ArrowRight: now + 1, Home: 1, End: byId("round").max }[event.key];
  if (episode === null || next === undefined || event.altKey || event.metaKey) return;
  event.preventDefault();
  showRound(next);
});
addEventListener("hashchange", route);
if (report) drawReport();
route();
