// The view "Measures": the figures of the network in the chosen chapters, and of each character.
const figureOrder = { column: "strength", descending: true };
const GENDER_NAMES = { f: "female", m: "male", p: "group", "": "unknown_gender" };

function showMeasures() {
  const network = $("ties").value === "noTies" ? "relations" : $("ties").value;
  const ties = network === "relations" ? relationsAsTies() : shown.ties;
  const present =
    network === "meetings" ? shown.cast.filter(node => within(node.passages, range).length) : [];
  const nodes = [...new Set([...present, ...ties.flatMap(endsOf)])];
  const { rows, density, clustering } = measure(nodes, ties);

  const figure = (key, value) =>
    html("div", {}, html("dt", {}, say(key)), html("dd", { id: `figure-${key}` }, value));
  const shares = (items, keyOf) =>
    html(
      "dl",
      { class: "figures" },
      ranked(grouped(items, keyOf), ([, group]) => group.length).map(([key, group]) =>
        figure(key, percent(group.length / items.length)),
      ),
    );
  const column = (key, value = row => row[key], format = number) => ({ key, value, format });
  refill(
    $("measures"),
    html("h2", {}, `${say(network)}: ${rangeName()}`),
    html(
      "dl",
      { class: "figures" },
      figure("size", number(nodes.length)),
      figure("ties", number(ties.length)),
      figure("density", decimal(density)),
      figure("clustering", decimal(clustering)),
    ),
    html(
      "div",
      { class: "figures" },
      html(
        "div",
        {},
        html("b", {}, say("genderShares")),
        shares(nodes, node => GENDER_NAMES[node.gender]),
      ),
      html(
        "div",
        {},
        html("b", {}, say("relationShares")),
        shares(shown.passing, edge => edge.type),
      ),
    ),
    html("p", { class: "muted" }, say("measuresNote"), " ", say(`${network}Note`)),
    sortableTable(
      [
        { key: "character", value: row => row.node.name, cell: row => characterLink(row.node) },
        column("mentions", row => shown.counts.get(row.node)),
        column("speeches", row => within(row.node.speeches, range).length),
        column("degree"),
        column("strength"),
        column("betweenness", undefined, decimal),
      ],
      rows,
      figureOrder,
    ),
  );
}

function relationsAsTies() {
  const byPair = grouped(shown.passing, edge => pairKey(edge.head, edge.tail));
  return [...byPair.values()].map(events => ({
    head: events[0].head,
    tail: events[0].tail,
    events,
  }));
}
