// Positions for the nodes, the same on every visit. Each connected part is laid out by stress
// majorisation, so that distances follow those in the graph, and the parts are then packed.
function layOut(nodes, edges, aspect) {
  const neighbours = new Map(nodes.map(node => [node, new Set()]));
  for (const edge of edges) {
    neighbours.get(edge.head).add(edge.tail);
    neighbours.get(edge.tail).add(edge.head);
  }
  // Edges at a crowded node are longer, to leave room for the names around it.
  const length = (a, b) => 70 + 22 * (Math.sqrt(neighbours.get(a).size) + Math.sqrt(neighbours.get(b).size));
  const distances = new Map(nodes.map(start => {
    const found = new Map([[start, 0]]);
    for (const [node, far] of found)
      for (const next of neighbours.get(node)) if (!found.has(next)) found.set(next, far + length(node, next));
    return [start, found];
  }));
  const parts = [], placed = new Set();
  for (const node of [...nodes].sort((a, b) => neighbours.get(b).size - neighbours.get(a).size)) {
    if (placed.has(node)) continue;
    const part = [...distances.get(node).keys()];
    part.forEach(member => placed.add(member));
    relax(part, distances);
    parts.push(part);
  }
  pack(parts.sort((a, b) => b.length - a.length), aspect);
  // Names are wide, so spare room on the screen goes to the horizontal.
  const extent = of => Math.max(...nodes.map(of)) - Math.min(...nodes.map(of));
  const stretch = Math.min(Math.max(aspect * extent(node => node.y) / extent(node => node.x) || 1, 0.8), 1.8);
  for (const node of nodes) node.x *= stretch;
}

function relax(part, distances) {
  const table = part.map(a => part.map(b => distances.get(a).get(b) ** 0.93 * 1.4));
  part.forEach((node, i) => {
    node.x = Math.cos(i * 2.4) * table[0][i];
    node.y = Math.sin(i * 2.4) * table[0][i];
  });
  let seed = 1;
  const rounds = Math.min(120, Math.ceil(6e6 / part.length ** 2) + 10);
  const longest = Math.max(...table[0]) * 2;
  for (let round = 0; round < rounds; round++) {
    const step = longest ** 2 * (400 / longest ** 2) ** (round / rounds);
    for (let k = 0; k < part.length ** 2; k++) {
      const i = (seed = seed * 16807 % 2147483647) % part.length;
      const j = (seed = seed * 16807 % 2147483647) % part.length;
      const a = part[i], b = part[j], dx = a.x - b.x, dy = a.y - b.y, far = Math.sqrt(dx * dx + dy * dy);
      if (!far) continue;
      const pull = Math.min(step / table[i][j] ** 2, 1) * (far - table[i][j]) / far / 2;
      a.x -= pull * dx; a.y -= pull * dy; b.x += pull * dx; b.y += pull * dy;
    }
  }
  // Turn the part so that its long side lies across the screen.
  const mean = of => part.reduce((sum, node) => sum + of(node), 0) / part.length;
  const x = mean(n => n.x), y = mean(n => n.y);
  const angle = Math.atan2(2 * mean(n => (n.x - x) * (n.y - y)), mean(n => (n.x - x) ** 2 - (n.y - y) ** 2)) / 2;
  for (const node of part) {
    const dx = node.x - x, dy = node.y - y;
    node.x = 1.15 * (dx * Math.cos(angle) + dy * Math.sin(angle));
    node.y = 0.9 * (dy * Math.cos(angle) - dx * Math.sin(angle));
  }
}

// Each part takes the first free place on a spiral around the largest.
function pack(parts, aspect) {
  const taken = [];
  for (const part of parts) {
    for (let turn = 0; ; turn += 0.3) {
      const x = Math.cos(turn) * turn * 6 * aspect, y = Math.sin(turn) * turn * 6;
      if (part.every(a => taken.every(b => Math.abs(a.x + x - b.x) > 170 || Math.abs(a.y + y - b.y) > 90))) {
        for (const node of part) { node.x += x; node.y += y; }
        break;
      }
    }
    taken.push(...part);
  }
}
