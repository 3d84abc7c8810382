// Where each character stands, by D3's forces. Once placed, she stays through every filter.
const MARGIN = { x: 60, y: 26 };
const ROOM = 120 * 120; // square pixels that a character needs, with her labels
const STRONGEST_TIES = 2;
const CLEARANCE = 26; // between a character and the line of a relation that isn't hers

/** {x, y} by name. */
const places = new Map();

/** Each node's strongest ties, and a few dozen of the strongest of all. `ties` are ranked. */
function backbone(ties) {
  const counts = new Map();
  const isAmongStrongest = node =>
    counts.set(node, (counts.get(node) ?? 0) + 1).get(node) <= STRONGEST_TIES;
  return ties.filter((tie, rank) => endsOf(tie).map(isAmongStrongest).includes(true) || rank < 36);
}

/** Gives a place to each of the nodes that has none, by the ties and relations of the whole book. */
function layOut(nodes) {
  if (nodes.every(node => places.has(node.name))) return;
  const isFresh = !places.size;
  const points = new Map(
    [...nodes, ...found.nodes.filter(node => places.has(node.name))].map(node => {
      const place = places.get(node.name);
      return [node, { node, fx: place?.x, fy: place?.y }];
    }),
  );
  const links = pulls(points);
  const all = [...points.values()];
  const [width, height] = stageSize();
  const simulation = d3
    .forceSimulation(all)
    .stop()
    .force(
      "link",
      d3
        .forceLink(links)
        .distance(link => link.distance)
        .strength(link => link.strength),
    )
    .force(
      "charge",
      d3
        .forceManyBody()
        .strength(isFresh ? -900 : -250)
        .distanceMax(450),
    )
    .force("x", d3.forceX().strength(0.08 * Math.sqrt(height / width)))
    .force("y", d3.forceY().strength(0.08 * Math.sqrt(width / height)))
    .force("collide", d3.forceCollide(36));
  settle(simulation, all.length > 150 ? 120 : 300);
  if (isFresh) spread(all, links, width, height);
  for (const { node, x, y } of all) if (!places.has(node.name)) places.set(node.name, { x, y });
}

function pulls(points) {
  const isPlaced = link => endsOf(link).every(node => points.has(node));
  const ties = backbone(tiesIn("meetings", { start: 0, end: LENGTH }).filter(isPlaced));
  const edges = found.edges.filter(edge => edge.accepted && isPlaced(edge));
  const degrees = grouped([...ties, ...edges].flatMap(endsOf), node => node);
  const pull = (link, strength, distance) => ({
    source: points.get(link.head),
    target: points.get(link.tail),
    distance,
    isRelation: "label" in link,
    strength: strength / d3.min(endsOf(link), node => degrees.get(node).length),
  });
  const closeness = tie => tie.events.length / d3.min(endsOf(tie), node => node.passages.length);
  return [
    ...ties.map(tie => pull(tie, closeness(tie), 110)),
    ...edges.map(edge => pull(edge, 1.5, 110)),
  ];
}

/** Stretches the points over the stage, or over more if they are many, and evens out the gaps. */
function spread(points, links, width, height) {
  const room = ((width - 2 * MARGIN.x) * (height - 2 * MARGIN.y)) / points.length;
  const scale = Math.min(Math.max(Math.sqrt(ROOM / room), points.length > 10 ? 1 : 0.7), 10);
  const half = { x: scale * (width / 2 - MARGIN.x), y: scale * (height / 2 - MARGIN.y) };
  for (const axis of ["x", "y"]) {
    const stretch = d3
      .scaleLinear()
      .domain(d3.extent(points, point => point[axis]))
      .range([-half[axis], half[axis]]);
    for (const point of points) point[axis] = points.length > 1 ? stretch(point[axis]) : 0;
  }
  const gap = Math.min(scale * Math.sqrt(room), 170);
  const relations = links.filter(link => link.isRelation);
  const degrees = grouped(
    relations.flatMap(link => [link.source, link.target]),
    point => point,
  );
  const radius = point => gap * Math.min(0.38 + 0.035 * (degrees.get(point)?.length ?? 0), 0.8);
  const simulation = d3
    .forceSimulation(points)
    .stop()
    .force("collide", d3.forceCollide(radius).strength(0.5))
    .force(
      "link",
      d3
        .forceLink(relations)
        .distance(1.3 * gap)
        .strength(0.03),
    )
    .force("clearance", () =>
      relations.forEach(link => points.forEach(point => pushOff(point, link))),
    );
  settle(simulation, 150, () => {
    for (const point of points)
      for (const axis of ["x", "y"])
        point[axis] = Math.max(-half[axis], Math.min(half[axis], point[axis]));
  });
}

/** A character on a line would seem to be one of its ends. */
function pushOff(point, { source, target }) {
  const [dx, dy] = [target.x - source.x, target.y - source.y],
    length = Math.hypot(dx, dy);
  const along = ((point.x - source.x) * dx + (point.y - source.y) * dy) / length;
  const aside = ((point.y - source.y) * dx - (point.x - source.x) * dy) / length;
  if (
    point === source ||
    point === target ||
    !(along > 0 && along < length && Math.abs(aside) < CLEARANCE)
  )
    return;
  const push = (0.1 * (aside < 0 ? -1 : 1) * (CLEARANCE - Math.abs(aside))) / length;
  point.vx -= push * dy;
  point.vy += push * dx;
}

function settle(simulation, ticks, afterEach = () => {}) {
  simulation.alphaDecay(1 - 0.001 ** (1 / ticks));
  for (let tick = 0; tick < ticks; tick++) {
    simulation.tick();
    afterEach();
  }
}
