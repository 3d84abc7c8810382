// The book's text only ever reaches the page as text nodes, never as markup.
const $ = id => document.getElementById(id);
const graph = $("graph"), panel = $("panel");
const view = { x: 0, y: 0, scale: 1 };
let nodes = [], edges = [], selected = null;

for (const edge of network.edges) {
  edge.head = network.nodes[edge.head];
  edge.tail = network.nodes[edge.tail];
  edge.colour = network.colours[edge.type];
}
network.edges.sort((a, b) => b.weight * b.confidence - a.weight * a.confidence);
const hasName = node => node.kind !== "description";
const percent = share => `${Math.round(100 * share)}%`;
const counted = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;
const folded = text => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();

function fill(element, attributes, children = []) {
  for (const [name, value] of Object.entries(attributes))
    name.startsWith("on") ? (element[name] = value) : element.setAttribute(name, value);
  element.append(...children);
  return element;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const caption = (text, attributes) =>
  svg("text", { stroke: "#fcfbf8", "stroke-width": 4, "stroke-linejoin": "round", "paint-order": "stroke", ...attributes }, text);

function applyFilters() {
  const types = [...document.querySelectorAll("#types input:checked")].map(box => box.value);
  const least = +$("confidence").value;
  $("least").value = percent(least);
  edges = network.edges.filter(edge => types.includes(edge.type) && edge.confidence >= least
    && ($("unnamed").checked || (hasName(edge.head) && hasName(edge.tail))));
  nodes = [...new Set(edges.flatMap(edge => [edge.head, edge.tail]))].sort((a, b) => b.mentions - a.mentions);
  $("count").textContent = `${counted(nodes.length, "character")}, ${edges.length} of ${counted(network.edges.length, "relation")}. `
    + "Scroll to zoom, drag to move, click for the evidence.";
  layOut(nodes, edges, graph.clientWidth / graph.clientHeight || 1);
  build();
  fit();
  select(nodes.includes(selected) || edges.includes(selected) ? selected : null);
}

function build() {
  const most = nodes[0]?.mentions, small = nodes.length > 60 ? 0.8 : 1, parallel = new Map();
  for (const node of nodes) {
    const size = Math.sqrt(node.mentions / most) * small;
    node.radius = 4 + 16 * size;
    node.baseline = node.radius + 12 + 5 * size;
    node.text = caption(node.name, { "font-size": 11 + small + 6 * size,
      "font-weight": size > 0.3 ? 600 : 400, "font-style": hasName(node) ? "normal" : "italic",
      fill: hasName(node) ? "#1f2430" : "#626a78" });
    node.element = svg("g", { class: "node" },
      svg("circle", { r: node.radius, fill: hasName(node) ? "#39435a" : "#fff", stroke: hasName(node) ? "#fff" : "#8b93a1", "stroke-width": 1.5 }),
      node.text);
    node.element.item = node;
  }
  for (const edge of edges) {
    const ends = [nodes.indexOf(edge.head), nodes.indexOf(edge.tail)], pair = [...ends].sort().join();
    const rank = parallel.get(pair) ?? 0;
    parallel.set(pair, rank + 1);
    edge.bend = Math.ceil(rank / 2) * (rank % 2 ? 44 : -44) * Math.sign(ends[0] - ends[1]);
    edge.width = Math.min(1 + Math.sqrt(edge.weight), 6);
    edge.line = svg("path", { class: "line", fill: "none", stroke: edge.colour, "stroke-width": edge.width, "stroke-opacity": 0.25 + 0.55 * edge.confidence });
    edge.target = svg("path", { class: "target", fill: "none", stroke: "transparent", "stroke-width": 14 });
    edge.arrow = svg("path", { fill: edge.colour });
    edge.text = caption(edge.german, { "font-size": 11, fill: edge.colour, dy: 4 });
    edge.element = svg("g", { class: "edge" }, edge.target, edge.line, edge.arrow, edge.text);
    edge.element.item = edge;
  }
  graph.replaceChildren(...[...nodes, ...edges].reverse().map(item => item.element));
  for (const item of [...nodes, ...edges]) item.textWidth = item.text.getComputedTextLength();
}

function fit() {
  const range = of => [Math.min(...nodes.map(of)), Math.max(...nodes.map(of))];
  const [top, bottom] = range(node => node.y);
  const side = sign => range(node => view.scale * node.x + sign * node.textWidth / 2)[+(sign > 0)];
  view.scale = Math.max(0.05, Math.min((graph.clientHeight - 110) / (bottom - top), 1.6));
  while (side(1) - side(-1) > graph.clientWidth - 40 && view.scale > 0.05) view.scale *= 0.97;
  view.x = (graph.clientWidth - side(1) - side(-1)) / 2;
  view.y = graph.clientHeight / 2 - view.scale * (top + bottom) / 2 - 18;
}

// Zooming moves the nodes apart but keeps their size, so that more and more labels find room.
function draw() {
  const at = node => [view.x + view.scale * node.x, view.y + view.scale * node.y];
  for (const node of nodes) {
    const [x, y] = at(node);
    node.element.setAttribute("transform", `translate(${x} ${y})`);
    node.spot = [x, y + node.radius + 9];
  }
  for (const edge of edges) {
    const [ax, ay] = at(edge.head), [bx, by] = at(edge.tail), far = Math.hypot(bx - ax, by - ay) || 1;
    const cx = (ax + bx) / 2 + edge.bend * (ay - by) / far, cy = (ay + by) / 2 + edge.bend * (bx - ax) / far;
    const rest = Math.hypot(bx - cx, by - cy) || 1, ux = (bx - cx) / rest, uy = (by - cy) / rest;
    const size = edge.mutual ? 0 : 6 + 1.4 * edge.width, back = edge.tail.radius + 1 + size;
    const x = bx - ux * back, y = by - uy * back, d = `M${ax} ${ay}Q${cx} ${cy} ${x} ${y}`;
    fill(edge.line, { d });
    fill(edge.target, { d });
    fill(edge.arrow, { d: `M${x + ux * size} ${y + uy * size}L${x - uy * size / 2} ${y + ux * size / 2}L${x + uy * size / 2} ${y - ux * size / 2}z` });
    edge.spot = [(ax + 2 * cx + bx) / 4, (ay + 2 * cy + by) / 4];
    fill(edge.text, { x: edge.spot[0], y: edge.spot[1] });
  }
  // A name that finds no room below its node goes above it. Failing that, it shows on hovering.
  const shown = [];
  const collides = item => shown.some(other => Math.abs(other.spot[1] - item.spot[1]) < 14
    && Math.abs(other.spot[0] - item.spot[0]) < (other.textWidth + item.textWidth) / 2 + 3);
  const covers = edge => [edge.head, edge.tail].some(node => Math.abs(at(node)[1] - edge.spot[1]) < node.radius + 6
    && Math.abs(at(node)[0] - edge.spot[0]) < node.radius + edge.textWidth / 2);
  for (const item of [...nodes, ...edges].sort((a, b) => a.faded - b.faded)) {
    if (!item.evidence) {
      const above = collides(item);
      if (above) item.spot[1] -= 2 * item.radius + 18;
      fill(item.text, { y: above ? -item.radius - 5 : item.baseline });
    }
    const crowded = collides(item) || Boolean(item.evidence && covers(item));
    item.text.classList.toggle("crowded", crowded);
    item.element.classList.toggle("faded", item.faded);
    item.element.classList.toggle("selected", item === selected);
    if (!crowded) shown.push(item);
  }
}

function select(item) {
  selected = item;
  const query = folded($("search").value);
  const matches = node => item ? node === item : folded(node.name).includes(query);
  const about = list => list.filter(edge => edge === item || matches(edge.head) || matches(edge.tail));
  const lit = new Set(about(edges).flatMap(edge => [edge, edge.head, edge.tail]));
  for (const each of [...nodes, ...edges]) each.faded = !lit.has(each) && !item?.evidence;
  draw();
  const back = html("button", { class: "back", onclick: () => { $("search").value = ""; select(null); } }, "← All relations");
  if (item?.evidence) panel.replaceChildren(back, ...evidence(item));
  else if (item) panel.replaceChildren(back, ...listing(item.name, `${counted(item.mentions, "mention")}.`, about(edges)));
  else if (query) panel.replaceChildren(back, ...listing("Search", "Also those that the filters hide.", about(network.edges)));
  else panel.replaceChildren(...listing("Relations", "Found by a model, the best attested first. Check each against its sentences.", edges));
  panel.scrollTop = 0;
}

// The tail is the head's mother, friend and so on. Only "liebt" is a verb.
function wording(edge, head, tail) {
  if (edge.label === "loves" || edge.type === "other") return [head, ` ${edge.german} `, tail];
  return [tail, ` – ${edge.german} von `, head];
}

function listing(title, note, list) {
  const rows = list.map(edge => html("button", { class: "row", style: `--colour: ${edge.colour}`, onclick: () => select(edge) },
    html("span", { lang: "de" }, ...wording(edge, edge.head.name, html("b", {}, edge.tail.name))),
    html("span", { class: "muted" }, `${edge.evidence.length}×`)));
  return [html("h2", {}, title), html("p", { class: "muted" }, rows.length ? note : "None found. Try other filters."), ...rows];
}

function evidence(edge) {
  const mark = (text, name) => html("mark", { class: name === edge.head.name ? "head" : "tail", title: name }, text);
  const [head, tail] = [edge.head.name, edge.tail.name].map(name => mark(name, name));
  return [
    html("h2", { lang: "de" }, ...wording(edge, head, tail)),
    html("p", { class: "muted" }, `${edge.label} · ${counted(edge.evidence.length, "statement")} · confidence ${percent(edge.confidence)}`),
    ...edge.evidence.map(statement => html("blockquote", { lang: "de" },
      ...statement.pieces.map(([text, role]) => role ? mark(text, statement[role]) : text),
      html("footer", {}, `${statement.chapter} · ${percent(statement.confidence)}`))),
  ];
}

graph.onpointerdown = down => {
  const item = down.target.closest("g")?.item, moving = nodes.includes(item) ? item : view;
  const { x, y } = moving;
  let moved = false;
  graph.setPointerCapture(down.pointerId);
  graph.onpointermove = move => {
    const dx = move.clientX - down.clientX, dy = move.clientY - down.clientY, scale = moving === view ? 1 : view.scale;
    moved ||= Math.hypot(dx, dy) > 4;
    if (moved) { Object.assign(moving, { x: x + dx / scale, y: y + dy / scale }); draw(); }
  };
  graph.onpointerup = graph.onpointercancel = () => {
    graph.onpointermove = graph.onpointerup = null;
    if (!moved) select(item ?? null);
  };
};
graph.onwheel = event => {
  event.preventDefault();
  const factor = Math.exp(-event.deltaY / 600), box = graph.getBoundingClientRect();
  view.x += (event.clientX - box.left - view.x) * (1 - factor);
  view.y += (event.clientY - box.top - view.y) * (1 - factor);
  view.scale *= factor;
  draw();
};
$("save").onclick = () => {
  const copy = fill(graph.cloneNode(true), { width: graph.clientWidth, height: graph.clientHeight });
  copy.querySelectorAll(".crowded").forEach(text => text.remove());
  copy.querySelectorAll(".faded").forEach(item => item.setAttribute("opacity", 0.13));
  const picture = new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" });
  html("a", { href: URL.createObjectURL(picture), download: "network.svg" }).click();
};
$("search").oninput = () => select(null);
$("types").onchange = $("unnamed").onchange = $("confidence").oninput = applyFilters;
window.onresize = () => { fit(); draw(); };
$("unnamed").checked = network.edges.filter(edge => hasName(edge.head) && hasName(edge.tail)).length < 12;
applyFilters();
