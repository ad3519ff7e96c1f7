// Pan and zoom by mouse, wheel and touch.

import Panzoom from "led/vendor/panzoom.js";

const MAX_ZOOM = 40;

export class Viewport {
  zoom = 1;
  #offset = [0, 0];
  #surface;
  #panzoom;

  /** `layer` is an SVG group in the document, which is moved within its parent. `onChange` follows each move. */
  constructor(layer, onChange) {
    this.#surface = layer.parentNode;
    this.#panzoom = Panzoom(layer, {
      canvas: true,
      cursor: "",
      minScale: 1,
      maxScale: MAX_ZOOM,
      step: 0.6,
      handleStartEvent: () => {},
      setTransform: () => {
        this.#follow();
        layer.setAttribute("transform", `scale(${this.zoom}) translate(${this.#offset})`);
        onChange();
      },
    });
    this.#surface.addEventListener("wheel", this.#panzoom.zoomWithWheel, { passive: false });
  }

  /** From the layout to the screen. */
  project = (point) => point.map((value, axis) => (value + this.#offset[axis]) * this.zoom);

  /** From the screen to the layout. */
  unproject = (point) => point.map((value, axis) => value / this.zoom - this.#offset[axis]);

  reset() {
    this.#panzoom.reset({ animate: false });
    this.#follow();
  }

  /** Zoom by `factor`, with a point of the layout in the middle: by default the one that is there now. */
  zoomBy(factor, centre = this.unproject(this.#size().map((length) => length / 2))) {
    this.#panzoom.zoom(this.zoom * factor);
    const zoom = this.#panzoom.getScale();
    this.#panzoom.pan(...this.#size().map((length, axis) => length / 2 / zoom - centre[axis]));
    this.#follow();
  }

  /** Pan to a point of the layout if it is out of sight. */
  reveal(point) {
    const size = this.#size();
    if (this.project(point).some((value, axis) => value < 0 || value > size[axis])) this.zoomBy(1, point);
  }

  #size() {
    return [this.#surface.clientWidth, this.#surface.clientHeight];
  }

  /** Take the library's position, but keep the map from leaving its frame. */
  #follow() {
    const { x, y } = this.#panzoom.getPan();
    this.zoom = this.#panzoom.getScale();
    this.#offset = this.#size().map((length, axis) => Math.min(0, Math.max([x, y][axis], length / this.zoom - length)));
    this.#panzoom.pan(...this.#offset);
    // Until the map is zoomed, a finger on it scrolls the page.
    this.#surface.style.touchAction = this.zoom > 1 ? "none" : "pan-y";
  }
}
