// Where the floors and nodes go, in pixels before any zoom.

const GAP = 6;
const PADDING = 14;

/** The grid of panels, one for each of `floors`, that shows them largest in `width` by `height` pixels. */
export function layOut(house, floors, width, height) {
  const frames = framesOf(house, floors);
  const widest = Math.max(...frames.map((frame) => frame.width));
  const tallest = Math.max(...frames.map((frame) => frame.height));
  const grids = floors.map((_, index) => {
    const columns = index + 1;
    const rows = Math.ceil(floors.length / columns);
    const cell = { width: (width + GAP) / columns - GAP, height: (height + GAP) / rows - GAP };
    const scale = Math.min((cell.width - 2 * PADDING) / widest, (cell.height - 2 * PADDING) / tallest);
    return { columns, cell, scale: Math.max(scale, 1e-6) };
  });
  const { columns, cell, scale } = grids.reduce((best, grid) => (grid.scale > best.scale ? grid : best));

  const panels = new Map();
  floors.forEach((floor, index) => {
    const x = (index % columns) * (cell.width + GAP);
    const y = Math.floor(index / columns) * (cell.height + GAP);
    const [centreX, centreY] = frames[index].centre;
    const place = ([east, south]) => [
      x + cell.width / 2 + (east - centreX) * scale,
      y + cell.height / 2 + (south - centreY) * scale,
    ];
    panels.set(floor, { x, y, ...cell, place });
  });
  // A node on a floor that is not shown has no point.
  const points = house.points.map((point, node) => panels.get(house.floors[node])?.place(point));
  return { panels, points, scale, width, height };
}

/** The rectangle, in metres, that holds each floor's nodes. */
function framesOf(house, floors) {
  const margin = house.plans ? 3 : 1;
  return floors.map((floor) => {
    const points = house.points.filter((_, node) => house.floors[node] === floor);
    const [left, right] = range(points.map(([x]) => x));
    const [top, bottom] = range(points.map(([, y]) => y));
    const centre = [(left + right) / 2, (top + bottom) / 2];
    return { centre, width: right - left + margin, height: bottom - top + margin };
  });
}

function range(values) {
  return values.length ? [Math.min(...values), Math.max(...values)] : [0, 0];
}
