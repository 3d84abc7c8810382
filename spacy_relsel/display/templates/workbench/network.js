// The view "Network": grey ties, typed relations over them, and the characters on top.
// Zooming moves the characters apart but keeps their size, so that more labels find room.
const PARALLEL_GAP = 34;
const LABEL_SIZE = 11.5;
const scene = { root: svg("g", {}), discs: [], arcs: [], ties: [], scale: null };
const redrawNetwork = eachFrame(drawNetwork);
const networkCanvas = new Canvas($("network"), view => {
  if (view.k === scene.scale) fill(scene.root, { transform: `translate(${view.x} ${view.y})` });
  else redrawNetwork();
});
fill(
  $("network"),
  {
    onclick: event =>
      event.target === $("network") && spotlight.nodes.size && go({ page: "overview" }),
  },
  scene.root,
);

function showNetwork() {
  const nodes = ranked(
    new Set([...shown.nodes, ...spotlight.nodes, ...spotlight.edges.flatMap(endsOf)]),
    node => node.mentions.length,
  );
  const isFresh = !places.size;
  layOut(nodes);
  const most = d3.max(nodes, node => shown.counts.get(node)) || 1;
  const discs = new Map(
    nodes.map(node => [node, makeDisc(node, Math.sqrt(shown.counts.get(node) / most))]),
  );
  const isDrawn = link => endsOf(link).every(node => discs.has(node));
  const edges = [...new Set([...shown.edges, ...spotlight.edges])].filter(isDrawn);
  const ties = shown.ties.filter(isDrawn);
  const visibleTies = new Set([...backbone(ties), ...ties.filter(tie => spotlight.has(tie))]);

  scene.discs = [...discs.values()];
  scene.ties = [...visibleTies].map(tie => makeTie(tie, discs, ties[0].events.length));
  scene.arcs = [...grouped(edges, edge => pairKey(edge.head, edge.tail)).values()].flatMap(
    parallel => parallel.map((edge, i) => makeArc(edge, discs, i - (parallel.length - 1) / 2)),
  );
  const layers = [scene.ties, scene.arcs, scene.discs].map(parts =>
    parts.map(part => part.element).reverse(),
  );
  refill(
    scene.root,
    layers,
    [...scene.arcs, ...scene.discs].map(part => part.label),
  );
  if (isFresh) fitNetwork();
  drawNetwork();
  return nodes.length ? "" : say("nobodyHere");
}

function fitNetwork() {
  const points = scene.discs.map(disc => places.get(disc.node.name));
  if (points.length)
    networkCanvas.fit(
      d3.extent(points, p => p.x),
      d3.extent(points, p => p.y),
      MARGIN,
      1.3,
    );
}

function makeDisc(node, size) {
  const isFaded = spotlight.isOn && !spotlight.has(node),
    isSelected = spotlight.nodes.has(node);
  const state = classes({
    faded: isFaded,
    selected: isSelected,
    nameless: node.kind === "description",
  });
  const onclick = () => go({ page: "character", name: node.name });
  const font = { size: 12 + 5 * size, weight: size > 0.3 ? 700 : 400 },
    name = shortened(node.name, 32);
  const disc = {
    node,
    isFaded,
    isSelected,
    neighbours: [],
    radius: 4 + 13 * size,
    rank: (shown.counts.get(node) + 1) * 1.5,
    size: { width: textWidth(name, font.size, font.weight), height: font.size - 3 },
    label: svg(
      "text",
      { class: `node halo ${state}`, "font-size": font.size, "font-weight": font.weight, onclick },
      name,
    ),
  };
  disc.element = svg(
    "g",
    { class: `node ${state}`, "data-name": node.name, onclick },
    svg("title", {}, node.name),
    svg("circle", { r: 14, fill: "transparent" }),
    svg("circle", { class: "disc", r: disc.radius }),
  );
  for (const handle of [disc.element, disc.label]) d3.select(handle).call(dragging(node));
  return disc;
}

/** Two fingers are for the canvas, which zooms. */
function dragging(node) {
  return d3
    .drag()
    .container($("network"))
    .touchable(canTouch)
    .clickDistance(4)
    .filter(() => !d3.event.button && !(d3.event.touches?.length > 1))
    .on("drag", () => {
      const place = places.get(node.name),
        { k } = networkCanvas.view;
      place.x += d3.event.dx / k;
      place.y += d3.event.dy / k;
      redrawNetwork();
    });
}

function makeTie(tie, discs, strongest) {
  const strength = Math.sqrt(tie.events.length / strongest);
  const element = svg(
    "path",
    {
      class: classes({ tie: true, faded: spotlight.isOn && !spotlight.has(tie) }),
      "stroke-width": 1 + 9 * strength,
      "stroke-opacity": spotlight.has(tie) ? 0.5 : 0.24,
      onclick: () => go({ page: "pair", names: [tie.head.name, tie.tail.name] }),
    },
    svg("title", {}, `${tie.head.name} & ${tie.tail.name}: ${tie.events.length}`),
  );
  return { element, from: discs.get(tie.head), to: discs.get(tie.tail) };
}

/** `lane` parts the edges of one pair: 0 is the straight line. */
function makeArc(edge, discs, lane) {
  const [from, to] = endsOf(edge).map(node => discs.get(node));
  from.neighbours.push(to);
  to.neighbours.push(from);
  const isFaded = spotlight.isOn && !spotlight.has(edge),
    isSelected = spotlight.edge === edge;
  const state = classes({ [edge.type]: true, faded: isFaded, selected: isSelected });
  const onclick = () => go({ page: "edge", key: edge.key });
  const name = labelName(edge.label) + (edge.verdict && edge.accepted ? " ✓" : "");
  const arc = {
    from,
    to,
    isFaded,
    isSelected,
    lane: edge.head.name < edge.tail.name ? lane : -lane,
    rank: Math.min(...endsOf(edge).map(node => shown.counts.get(node))) * (edge.accepted ? 1 : 0.1),
    size: { width: textWidth(name, LABEL_SIZE), height: LABEL_SIZE - 4 },
    target: svg("path", { class: "target" }),
    line: svg("path", {
      class: `line ${lineStyle(edge)}`,
      "stroke-width": 1.2 + Math.min(Math.sqrt(edge.evidence.length) / 3, 1.6),
    }),
    arrow: !isMutual(edge.label) && svg("path", { class: "arrow", d: "M0 0l-10 4v-8z" }),
    label: svg(
      "text",
      { class: `edge halo typed ${state}`, "font-size": LABEL_SIZE, onclick },
      name,
    ),
  };
  arc.element = svg(
    "g",
    { class: `edge ${state}`, "data-key": edge.key, onclick },
    svg("title", {}, wording(edge.head.name, edge.label, edge.tail.name)),
    arc.target,
    arc.line,
    arc.arrow,
  );
  return arc;
}

const lineStyle = edge =>
  !edge.accepted ? "doubtful" : edge.premises.length && !edge.verdict ? "unstated" : "";

function drawNetwork() {
  const view = networkCanvas.view;
  scene.scale = view.k;
  fill(scene.root, { transform: `translate(${view.x} ${view.y})` });
  for (const disc of scene.discs) {
    const place = places.get(disc.node.name);
    Object.assign(disc, { x: view.k * place.x, y: view.k * place.y });
    fill(disc.element, { transform: `translate(${disc.x} ${disc.y})` });
  }
  for (const { element, from, to } of scene.ties)
    fill(element, { d: `M${from.x} ${from.y}L${to.x} ${to.y}` });
  scene.arcs.forEach(drawArc);
  drawLabels();
}

function drawArc(arc) {
  const { from, to } = arc;
  const direction = Math.atan2(to.y - from.y, to.x - from.x),
    aside = arc.lane * PARALLEL_GAP;
  const bend = {
    x: (from.x + to.x) / 2 - aside * Math.sin(direction),
    y: (from.y + to.y) / 2 + aside * Math.cos(direction),
  };
  const arrival = Math.atan2(to.y - bend.y, to.x - bend.x);
  const before = gap => `${to.x - gap * Math.cos(arrival)} ${to.y - gap * Math.sin(arrival)}`;
  const d = `M${from.x} ${from.y}Q${bend.x} ${bend.y} ${before(to.radius + (arc.arrow ? 8 : 0))}`;
  arc.bend = bend;
  fill(arc.line, { d });
  fill(arc.target, { d });
  if (arc.arrow)
    fill(arc.arrow, {
      transform: `translate(${before(to.radius + 1)}) rotate(${(arrival * 180) / Math.PI})`,
    });
}

/** What is selected always has its label, and what is faded gets what room is left. */
function drawLabels() {
  const floor = new Floor(),
    view = networkCanvas.view,
    [width, height] = stageSize();
  const isOnStage = (spot, size) =>
    Math.abs(view.x + spot.x - width / 2) < (width - size.width) / 2 &&
    Math.abs(view.y + spot.y - height / 2) < height / 2 - size.height;
  for (const disc of scene.discs)
    if (!disc.isFaded) floor.take(disc, { width: 1.6 * disc.radius, height: 1.6 * disc.radius });
  const parts = [...scene.discs, ...scene.arcs].sort(
    (a, b) => b.isSelected - a.isSelected || a.isFaded - b.isFaded || b.rank - a.rank,
  );
  for (const part of parts) {
    const spots = part.node
      ? ranked(spotsAround(part, part.size), spot => isOnStage(spot, part.size))
      : spotsAlong(part);
    const spot = floor.place(spots, part.size) ?? (part.isSelected && spots[0]);
    part.label.classList.toggle("crowded", !spot);
    if (spot)
      fill(part.label, {
        transform: `translate(${spot.x} ${spot.y}) rotate(${((spot.angle ?? 0) * 180) / Math.PI})`,
      });
  }
}
