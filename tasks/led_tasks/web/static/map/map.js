// The map of a house, which the report, the replay and the server's views all use.

import { button, fill, fillKeepingFocus, html, iconButton, onKeys, svg } from "led/common/dom.js";
import { allFloors, floorButtons } from "led/map/floors.js";
import { drawGround } from "led/map/ground.js";
import { Inspector } from "led/map/inspector.js";
import { drawLabels } from "led/map/labels.js";
import { layOut } from "led/map/layout.js";
import { drawMarks, legend, mark } from "led/map/marks.js";
import { nearestNode, nodeTowards } from "led/map/picking.js";
import { Viewport } from "led/map/viewport.js";

const REACH_PIXELS = 28;
const DRAG_PIXELS = 6;
const ZOOM_STEP = 1.8;
const SCALE_BAR_PIXELS = 90;
const DESCRIPTION = "Map. Arrow keys choose a node, plus and minus zoom, and Escape clears the choice.";

export class HouseMap {
  #ground = svg("g", { class: "ground" });
  #overlay = svg("g");
  #cursors = svg("g");
  #surface = svg("svg", { class: "surface", tabindex: 0, role: "application", "aria-label": DESCRIPTION });
  #floorBar = html("div", { class: "chips floors", role: "group", "aria-label": "Floors" });
  #legend = html("div", { class: "legend" });
  #scaleBar = html("span", { class: "scale-bar" });
  #inspector;
  #viewport;
  #house = null;
  #marks = {};
  #floors = [];
  #layout = null;
  #pinned = null;
  #pointed = null;

  /** Build the map in `parent`, which must be in the document. `actionsFor(node)` adds buttons to a pinned node. */
  constructor(parent, { actionsFor = () => null } = {}) {
    this.#inspector = new Inspector(() => this.#unpinAndFocus(), actionsFor);
    const zoomButtons = html(
      "div",
      { class: "zoom" },
      iconButton("+", "Zoom in", () => this.#zoomBy(ZOOM_STEP)),
      iconButton("−", "Zoom out", () => this.#zoomBy(1 / ZOOM_STEP)),
      button("Fit", () => this.#viewport.reset()),
    );
    fill(this.#surface, this.#ground, this.#overlay, this.#cursors);
    parent.classList.add("map");
    fill(
      parent,
      this.#floorBar,
      html("div", { class: "frame" }, this.#surface, this.#inspector.element),
      html("footer", {}, this.#legend, this.#scaleBar, zoomButtons),
    );
    this.#viewport = new Viewport(this.#ground, () => this.#drawOverlay());
    new ResizeObserver(() => this.#drawGround()).observe(this.#surface);
    this.#listenToPointer();
    this.#listenToKeys();
  }

  /** Show a house afresh, with `marks` as in `drawMarks`. `marks.evidence` maps nodes to their evidence. */
  showHouse(house, marks = {}, floors = allFloors(house)) {
    this.#house = house;
    this.#marks = marks;
    this.#pinned = this.#pointed = null;
    this.showFloors(floors);
  }

  /** Change the marks, and keep the zoom and the pinned node. */
  showMarks(marks) {
    this.#marks = marks;
    this.#drawBars();
    this.#drawOverlay();
    this.#inspect();
  }

  showFloors(floors) {
    this.#floors = floors;
    if (!floors.includes(this.#house.floors[this.#pinned])) this.#pinned = null;
    this.#pointed = null;
    this.#viewport.reset();
    this.#drawBars();
    this.#drawGround();
    this.#inspect();
  }

  /** Add the floors that `nodes` are on to those that are shown. */
  includeFloorsOf(nodes) {
    const wanted = new Set([...this.#floors, ...nodes.map((node) => this.#house.floors[node])]);
    const floors = allFloors(this.#house).filter((floor) => wanted.has(floor));
    if (floors.length > this.#floors.length) this.showFloors(floors);
  }

  /** Pin `node`, and scroll the page to the map. */
  find(node) {
    this.pin(node);
    this.#surface.scrollIntoView({ block: "nearest" });
  }

  /** Keep the card of `node` open and bring the node into sight, or close the card if `node` is null. */
  pin(node) {
    if (node !== null && !this.#layout.points[node]) this.showFloors([this.#house.floors[node]]);
    if (node !== null) this.#viewport.reveal(this.#layout.points[node]);
    this.#pinned = node;
    this.#pointed = null;
    this.#drawCursors();
    this.#inspect();
  }

  #at = (node) => this.#layout.points[node] && this.#viewport.project(this.#layout.points[node]);

  #drawGround() {
    if (!this.#house) return;
    this.#layout = layOut(this.#house, this.#floors, this.#surface.clientWidth, this.#surface.clientHeight);
    fill(this.#ground, this.#layout.width > 0 && drawGround(this.#house, this.#layout));
    this.#drawOverlay();
  }

  #drawOverlay() {
    if (!this.#layout) return;
    const perMetre = this.#layout.scale * this.#viewport.zoom;
    const labels = drawLabels(this.#house, this.#marks, this.#layout, this.#viewport.project, perMetre);
    fill(this.#overlay, labels.rooms, drawMarks(this.#house, this.#marks, this.#at, perMetre), labels.rest);
    this.#drawCursors();
    const length = [500, 200, 100, 50, 20, 10, 5, 2, 1, 0.5, 0.2].find((m) => m * perMetre <= SCALE_BAR_PIXELS) ?? 0.1;
    fill(this.#scaleBar, html("i", { style: { width: `${length * perMetre}px` } }), `${length} m`);
    this.#surface.style.setProperty("--dot", `${Math.max(3, Math.min(perMetre / 3, 8))}px`);
  }

  #drawCursors() {
    fill(this.#cursors, mark("cursor", this.#at(this.#pinned)), mark("cursor", this.#at(this.#pointed)));
  }

  #drawBars() {
    const choose = (floors) => this.showFloors(floors);
    fillKeepingFocus(this.#floorBar, floorButtons(this.#house, this.#marks, this.#floors, choose));
    fill(this.#legend, legend(this.#house, this.#marks));
  }

  #inspect() {
    const node = this.#pinned ?? this.#pointed;
    const side = node !== null && this.#at(node)[0] > this.#layout.width / 2 ? "left" : "right";
    this.#inspector.show(this.#house, this.#marks, node, { pinned: this.#pinned !== null, side });
  }

  #unpinAndFocus() {
    this.pin(null);
    this.#surface.focus({ preventScroll: true });
  }

  /** Zoom on the node of most interest the first time, and after that on the middle of the view. */
  #zoomBy(factor) {
    const node = this.#pinned ?? (this.#viewport.zoom === 1 ? this.#nodeOfInterest() : null);
    this.#viewport.zoomBy(factor, this.#layout.points[node]);
  }

  #nodeOfInterest() {
    return [this.#marks.truth, this.#marks.guess].find((node) => this.#layout.points[node]) ?? null;
  }

  #nodeUnder({ clientX, clientY }) {
    const { left, top } = this.#surface.getBoundingClientRect();
    const point = this.#viewport.unproject([clientX - left, clientY - top]);
    return this.#layout && nearestNode(this.#layout.points, point, REACH_PIXELS / this.#viewport.zoom);
  }

  #pointAt(node) {
    if (node === this.#pointed) return;
    this.#pointed = node;
    this.#drawCursors();
    if (this.#pinned === null) this.#inspect();
  }

  #listenToPointer() {
    let pressed = null;
    this.#surface.addEventListener("pointerdown", (event) => (pressed = event));
    this.#surface.addEventListener("pointerleave", () => this.#pointAt(null));
    this.#surface.addEventListener("pointermove", (event) => {
      this.#pointAt(event.buttons ? null : this.#nodeUnder(event));
    });
    this.#surface.addEventListener("click", (event) => {
      const dragged = Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) > DRAG_PIXELS;
      if (!dragged && this.#layout) this.pin(this.#nodeUnder(event));
    });
  }

  #listenToKeys() {
    const move = (direction) => () => {
      const { points, width, height } = this.#layout;
      const first = this.#nodeOfInterest() ?? nearestNode(points, this.#viewport.unproject([width / 2, height / 2]));
      this.pin(this.#pinned === null ? first : (nodeTowards(points, this.#pinned, direction) ?? this.#pinned));
    };
    onKeys(this.#surface, {
      ArrowLeft: move([-1, 0]),
      ArrowRight: move([1, 0]),
      ArrowUp: move([0, -1]),
      ArrowDown: move([0, 1]),
      "+": () => this.#zoomBy(ZOOM_STEP),
      "=": () => this.#zoomBy(ZOOM_STEP),
      "-": () => this.#zoomBy(1 / ZOOM_STEP),
      0: () => this.#viewport.reset(),
    });
    onKeys(this.#surface.parentNode, { Escape: () => this.#pinned !== null && this.#unpinAndFocus() });
  }
}
