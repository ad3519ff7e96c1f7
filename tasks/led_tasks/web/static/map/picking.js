// Choosing a node by pointer or by arrow key. `points` has a point for each node, or undefined if it is not shown.

/** The node nearest to `[x, y]`, or null if none is within `reach`. */
export function nearestNode(points, [x, y], reach = Infinity) {
  return cheapest(points, (point) => Math.hypot(point[0] - x, point[1] - y), reach);
}

/** The next node from `start` in the direction `[right, down]`, or null. Nodes off to the side count as further. */
export function nodeTowards(points, start, [right, down]) {
  const [x, y] = points[start];
  return cheapest(points, (point) => {
    const ahead = (point[0] - x) * right + (point[1] - y) * down;
    const aside = Math.abs((point[0] - x) * down - (point[1] - y) * right);
    return ahead > 0 ? ahead + 2 * aside : Infinity;
  });
}

function cheapest(points, cost, limit = Infinity) {
  let best = null;
  let lowest = limit;
  points.forEach((point, node) => {
    const value = point ? cost(point) : Infinity;
    if (value < lowest) [best, lowest] = [node, value];
  });
  return best;
}
