// The measures of measures.py, for whatever range of chapters is chosen.

/** For each node its degree, strength and betweenness, and the network's density and clustering. */
function measure(nodes, ties) {
  const neighbours = new Map(nodes.map(node => [node, new Map()]));
  for (const { head, tail, events } of ties) {
    neighbours.get(head).set(tail, events.length);
    neighbours.get(tail).set(head, events.length);
  }
  const between = betweenness(neighbours);
  const rows = [...neighbours].map(([node, own]) => ({
    node,
    degree: own.size,
    strength: d3.sum([...own.values()]),
    betweenness: between.get(node),
  }));
  return {
    rows,
    density: ties.length / pairsAmong(nodes.length) || 0,
    clustering: d3.mean(nodes, node => clustering(neighbours, node)) ?? 0,
  };
}

const pairsAmong = count => (count * (count - 1)) / 2;

/** The share of the pairs of her neighbours that have a tie. */
function clustering(neighbours, node) {
  const own = [...neighbours.get(node).keys()];
  const tied = d3.sum(own, a => own.filter(b => neighbours.get(a).has(b)).length) / 2;
  return tied / pairsAmong(own.length) || 0;
}

/** Brandes's algorithm: each node's share of the shortest paths between all the others. */
function betweenness(neighbours) {
  const nodes = [...neighbours.keys()];
  const numbers = new Map(nodes.map((node, i) => [node, i]));
  const next = nodes.map(node => [...neighbours.get(node).keys()].map(other => numbers.get(other)));
  const totals = new Float64Array(nodes.length);
  for (const source of nodes.keys()) {
    const distance = new Int32Array(nodes.length).fill(-1);
    const paths = new Float64Array(nodes.length),
      dependency = new Float64Array(nodes.length);
    const reached = [source];
    distance[source] = 0;
    paths[source] = 1;
    for (const node of reached) {
      for (const other of next[node]) {
        if (distance[other] < 0) {
          distance[other] = distance[node] + 1;
          reached.push(other);
        }
        if (distance[other] === distance[node] + 1) paths[other] += paths[node];
      }
    }
    for (const node of reached.slice(1).reverse()) {
      for (const other of next[node])
        if (distance[other] === distance[node] - 1)
          dependency[other] += (paths[other] / paths[node]) * (1 + dependency[node]);
      totals[node] += dependency[node];
    }
  }
  return new Map(nodes.map((node, i) => [node, totals[i] / 2 / pairsAmong(nodes.length - 1) || 0]));
}
