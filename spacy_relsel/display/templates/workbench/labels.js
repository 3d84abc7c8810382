// Room for labels: the more important ones come first, and each tries several spots.
const CELL = 4; // pixels

class Floor {
  taken = new Set();

  /** The cells under a spot: {x, y, angle} of its middle, and the label's width and height. */
  cells({ x, y, angle = 0 }, { width, height }) {
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)],
      cells = [];
    for (let along = -width / 2; along <= width / 2; along += CELL - 1)
      for (let across = -height / 2; across <= height / 2; across += CELL - 1) {
        const column = Math.round((x + along * cos - across * sin) / CELL);
        cells.push(column * 65536 + Math.round((y + along * sin + across * cos) / CELL));
      }
    return cells;
  }

  take(spot, size) {
    for (const cell of this.cells(spot, size)) this.taken.add(cell);
  }

  /** Takes the first of the spots that is free, if one is. */
  place(spots, size) {
    const spot = spots.find(each => !this.cells(each, size).some(cell => this.taken.has(cell)));
    if (spot) this.take(spot, size);
    return spot;
  }
}

/** Around a node, beginning with the side that points away from her relations. */
function spotsAround({ x, y, radius, neighbours }, { width, height }) {
  const sides = [
    [0, 1],
    [0, -1],
    [1, 0],
    [-1, 0],
    [0.8, 0.8],
    [-0.8, 0.8],
    [0.8, -0.8],
    [-0.8, -0.8],
  ];
  const directions = neighbours.map(other => Math.atan2(other.y - y, other.x - x));
  const crossing = ([dx, dy]) =>
    d3.sum(directions, angle => Math.max(dx * Math.cos(angle) + dy * Math.sin(angle), 0) ** 2);
  return ranked(sides, side => -crossing(side) - 0.3 * Math.abs(side[0])).map(([dx, dy]) => ({
    x: x + dx * (radius + width / 2 + 5),
    y: y + dy * (radius + height / 2 + 6),
  }));
}

/** Along an edge's curve and turned with it: on it if possible, or else just beside it. */
function spotsAlong({ from, bend, to }) {
  const angle = Math.atan((to.y - from.y) / (to.x - from.x)) || 0;
  return [0, -10, 10].flatMap(aside =>
    [0.5, 0.58, 0.42, 0.66, 0.34, 0.74, 0.26, 0.82, 0.18].map(t => {
      const along = axis =>
        (1 - t) ** 2 * from[axis] + 2 * t * (1 - t) * bend[axis] + t ** 2 * to[axis];
      return {
        x: along("x") - aside * Math.sin(angle),
        y: along("y") + aside * Math.cos(angle),
        angle,
      };
    }),
  );
}
