// The view "Family tree": a row for each generation, laid out by D3's tree.
// The tree is that of the whole book. Those who aren't in the chosen chapters fade.
const BOX = { height: 34, gap: 22, size: 13 };
const ROW = 92;
const pedigree = { root: svg("g", {}), boxes: new Map(), isFitted: false };
const treeCanvas = new Canvas($("tree"), view => fill(pedigree.root, { transform: view }));
$("tree").append(pedigree.root);

function showTree() {
  const families = findFamilies(kinship());
  pedigree.boxes = new Map();
  shelve(families.map(placeFamily));
  refill(pedigree.root, families.flatMap(drawLines), [...pedigree.boxes].map(drawBox));
  if (!pedigree.isFitted) fitTree();
  return families.length ? "" : say("noFamily");
}

/** With a number of characters chosen: their kinship, and their parents, spouses and children. */
function kinship() {
  const size = Number($("crowd").value.replace("top", "")) || Infinity;
  const main = new Set(ranked(found.nodes, node => node.mentions.length).slice(0, size));
  const isNear = edge =>
    endsOf(edge).filter(node => main.has(node)).length >=
    (isDescent(edge) || isMarriage(edge) ? 1 : 2);
  return found.edges.filter(edge => edge.type === "family" && isWanted(edge) && isNear(edge));
}

/** A name's brackets go on a second line. */
const nameLines = node => node.name.split(/ (?=\()/, 2).map(line => shortened(line, 22));

function fitTree() {
  const boxes = [...pedigree.boxes.values()];
  const sides = boxes.flatMap(box => [box.x - box.width / 2, box.x + box.width / 2]);
  pedigree.isFitted = boxes.length > 0;
  if (boxes.length)
    treeCanvas.fit(
      d3.extent(sides),
      d3.extent(boxes, box => box.y),
      { x: 20, y: 50 },
      1.2,
    );
}

/** Gives the family's boxes, with the top left corner at zero. */
function placeFamily({ households, descents, others }) {
  const boxWidth = node =>
    d3.max(nameLines(node), (line, i) => textWidth(line, BOX.size - 3 * i, 700)) + 20;
  const width = ({ people = [] }) => d3.sum(people, node => boxWidth(node) + BOX.gap);
  const root = d3.hierarchy(hang(households, descents, others));
  d3
    .tree()
    .nodeSize([1, ROW])
    .separation((a, b) => (width(a.data) + width(b.data)) / 2 + 8)(root);
  const boxes = [];
  for (const { data: household, x, y } of root.descendants()) {
    let left = x - (width(household) - BOX.gap) / 2;
    for (const node of household.people ?? []) {
      const box = { x: left + boxWidth(node) / 2, y: y - ROW, width: boxWidth(node) };
      pedigree.boxes.set(node, box);
      boxes.push(box);
      left += box.width + BOX.gap;
    }
  }
  const edge = d3.min(boxes, box => box.x - box.width / 2);
  for (const box of boxes) box.x -= edge;
  return boxes;
}

/**
 * The households as one tree. Each hangs from that of its main member's parents. One that has none
 * hangs, by invisible steps, from an elder relative or next to a relative of its own generation.
 */
function hang(households, descents, others) {
  const homeOf = new Map(
    households.flatMap(household => household.people.map(node => [node, household])),
  );
  const top = { generation: d3.min(households, household => household.generation) - 1 };
  const links = [...ranked(descents, edge => elderFirst(edge)[1].mentions.length), ...others].map(
    edge => elderFirst(edge).map(node => homeOf.get(node)),
  );
  function attach(household, parent, beside) {
    if (household.generation > parent.generation + 1) {
      const step = { generation: household.generation - 1 };
      attach(household, step);
      return attach(step, parent, beside);
    }
    household.parent = parent;
    parent.children ??= [];
    parent.children.splice(
      beside ? parent.children.indexOf(beside) + 1 : parent.children.length,
      0,
      household,
    );
  }
  const appearance = household => d3.min(household.people, node => node.mentions[0]?.start) ?? 0;
  const parentOf = household =>
    links.find(
      ([elder, younger]) => younger === household && elder.generation < household.generation,
    )?.[0];
  for (const household of ranked(households, each => -appearance(each)))
    if (parentOf(household)) attach(household, parentOf(household));

  const ancestry = household => (household ? [household, ...ancestry(household.parent)] : []);
  const isHung = household => ancestry(household).includes(top);
  const roots = ranked(
    households.filter(household => !household.parent),
    household => -household.generation,
  );
  while (roots.length) {
    const bridge = links
      .flatMap(link => [link, [...link].reverse()])
      .find(([a, b]) => isHung(a) && !isHung(b));
    const root = bridge ? ancestry(bridge[1]).at(-1) : roots[0];
    const line = bridge ? ancestry(bridge[0]) : [top];
    const level = line.findIndex(each => each.generation < root.generation);
    attach(root, line[level], line[level - 1]);
    roots.splice(roots.indexOf(root), 1);
  }
  return top;
}

/** Sets the families side by side, in rows about as wide as the widest or the stage. */
function shelve(families) {
  const widthOf = boxes => d3.max(boxes, box => box.x + box.width / 2);
  const limit = Math.max(stageSize()[0] - 40, ...families.map(widthOf));
  let left = 0,
    top = 0,
    bottom = 0;
  for (const boxes of families) {
    const width = widthOf(boxes);
    if (left + width > limit) [left, top] = [0, bottom + ROW];
    for (const box of boxes) Object.assign(box, { x: box.x + left, y: box.y + top });
    left += width + 50;
    bottom = Math.max(bottom, ...boxes.map(box => box.y));
  }
}

function drawLines({ members, marriages, descents, others }) {
  const at = node => pedigree.boxes.get(node);
  const floor = new Floor();
  for (const box of members.map(at)) floor.take(box, { width: box.width, height: BOX.height });
  const bars = new Map(); // Where children's lines branch off: at another height for each couple.
  function descent(edge) {
    const [parent, child] = elderFirst(edge);
    const isParent = node =>
      descents.some(other => elderFirst(other)[0] === node && elderFirst(other)[1] === child);
    const couple = marriages.find(
      marriage => endsOf(marriage).includes(parent) && endsOf(marriage).every(isParent),
    );
    const [left, right] = (couple ? endsOf(couple) : [parent, parent])
      .map(at)
      .sort((a, b) => a.x - b.x);
    const x = (left.x + left.width / 2 + right.x - right.width / 2) / 2;
    if (!bars.has(left.y)) bars.set(left.y, []);
    const row = bars.get(left.y);
    if (!row.includes(x)) row.push(x);
    return `M${x} ${left.y}V${left.y + 32 + 7 * (row.indexOf(x) % 5)}H${at(child).x}V${at(child).y}`;
  }
  function marriage(edge) {
    const [a, b] = endsOf(edge).map(at);
    const areNeighbours = Math.abs(a.x - b.x) < (a.width + b.width) / 2 + BOX.gap + 1;
    return areNeighbours
      ? `M${a.x} ${a.y - 2}H${b.x}M${a.x} ${a.y + 2}H${b.x}`
      : `M${a.x} ${a.y}v22H${b.x}V${b.y}m4 0v26H${a.x - 4}V${a.y}`;
  }
  function other(edge) {
    const [a, b] = endsOf(edge).map(at);
    const bend = { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 - (a.y === b.y ? 64 : 0) };
    const toTail = a.y === b.y ? (b.x < a.x ? "←" : "→") : b.y < a.y ? "↑" : "↓";
    const words = labelName(edge.label) + (isMutual(edge.label) ? "" : ` ${toTail}`);
    const spots = spotsAlong({ from: a, bend, to: b }).map(({ x, y }) => ({ x, y }));
    const spot = floor.place(spots, { width: textWidth(words, LABEL_SIZE), height: LABEL_SIZE });
    const label = svg(
      "text",
      { class: "halo typed", "font-size": LABEL_SIZE, ...(spot ?? spots[0]) },
      words,
    );
    return treeLine(edge, `M${a.x} ${a.y}Q${bend.x} ${bend.y} ${b.x} ${b.y}`, label);
  }
  return [
    others.map(other),
    descents.map(edge => treeLine(edge, descent(edge))),
    marriages.map(edge => treeLine(edge, marriage(edge))),
  ];
}

function treeLine(edge, d, label) {
  const state = classes({
    selected: spotlight.edge === edge,
    faded: !endsOf(edge).every(isInChapters),
  });
  return svg(
    "g",
    {
      class: `edge family ${state}`,
      "data-key": edge.key,
      onclick: () => go({ page: "edge", key: edge.key }),
    },
    svg("title", {}, wording(edge.head.name, edge.label, edge.tail.name)),
    svg("path", { class: "target", d }),
    svg("path", { class: `line ${lineStyle(edge)}`, "stroke-width": label ? 0.8 : 1.6, d }),
    label,
  );
}

const isInChapters = node => isWholeBook() || shown.counts.get(node) > 0;

function drawBox([node, { x, y, width }]) {
  const state = classes({
    selected: spotlight.nodes.has(node),
    nameless: node.kind === "description",
  });
  const isMain = shown.cast.slice(0, MAIN_CHARACTERS).includes(node);
  function drawLine(words, i, lines) {
    const font = { "font-size": BOX.size - 3 * i, "font-weight": isMain && !i ? 700 : 400 };
    const y = 4.5 + 12 * i - 5.5 * (lines.length - 1);
    return svg(
      "text",
      { class: !isInChapters(node) && "absent", y, "text-anchor": "middle", ...font },
      words,
    );
  }
  return svg(
    "g",
    {
      class: `node ${state}`,
      "data-name": node.name,
      transform: `translate(${x} ${y})`,
      onclick: () => go({ page: "character", name: node.name }),
    },
    svg("title", {}, node.name),
    svg("rect", {
      class: "box",
      x: -width / 2,
      y: -BOX.height / 2,
      width,
      height: BOX.height,
      rx: node.gender === "f" ? BOX.height / 2 : 2,
    }),
    nameLines(node).map(drawLine),
  );
}
