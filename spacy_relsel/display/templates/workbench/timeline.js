// The view "Chapters": when each character is present, and when each relation is stated.
const LANE = 19;
const NAMES_WIDTH = 0.27; // of the stage
const MOST_BINS = 120;

function showTimeline() {
  const width = $("timeline").clientWidth - 32,
    left = Math.max(NAMES_WIDTH * width, 130);
  const x = d3
    .scaleLinear()
    .domain([range.start, range.end])
    .range([left, width - 8]);
  const nodes = ranked(new Set([...shown.nodes, ...spotlight.nodes]), node =>
    shown.counts.get(node),
  );
  const chosen = spotlight.isOn
    ? shown.passing.filter(edge => endsOf(edge).some(node => spotlight.nodes.has(node)))
    : shown.edges;
  const byPair = grouped(
    chosen.filter(edge => edge.evidence.length),
    edge => pairKey(edge.head, edge.tail),
  );
  const edges = [...byPair.values()].flatMap(own => ranked(own, edge => -edge.first));
  const present = spotlight.isOn
    ? nodes.filter(
        node => spotlight.nodes.has(node) || chosen.some(edge => endsOf(edge).includes(node)),
      )
    : nodes;
  const [main, rest] = [present.slice(0, MAIN_CHARACTERS), present.slice(MAIN_CHARACTERS)];

  const heading = key => svg("text", { y: 4, "font-size": 13, "font-weight": 700 }, say(key));
  const lanes = [
    heading("whoIsPresent"),
    ...main.map(node => presenceLane(node, x)),
    svg("g", {}),
    heading("whenStated"),
    ...edges.map(edge => relationLane(edge, x)),
    ...(rest.length
      ? [svg("g", {}), heading("othersPresent"), ...rest.map(node => presenceLane(node, x))]
      : []),
  ];
  const height = LANE * (lanes.length + 1) + 16;
  refill(
    $("timeline"),
    svg(
      "svg",
      { width, height, role: "img", "aria-label": say("timeline") },
      chapterBands(x, height),
      lanes.map((lane, i) => fill(lane, { transform: `translate(0 ${LANE * (i + 1) + 16})` })),
    ),
  );
  return "";
}

/** Every other chapter is shaded. Volumes and numbers are written where they find room. */
function chapterBands(x, height) {
  const free = { volume: 0, number: 0 };
  function caption(row, text, at, y) {
    if (!text || at < free[row]) return null;
    free[row] = at + textWidth(text, 11) + 6;
    return svg("text", { class: "muted", x: at + 1, y, "font-size": 11 }, text);
  }
  return chapters
    .slice(range.first, range.last + 1)
    .map((chapter, i, all) => [
      svg(
        "rect",
        {
          class: i % 2 === 0 && "band",
          fill: "transparent",
          x: x(chapter.start),
          y: 26,
          width: x(chapter.end) - x(chapter.start),
          height,
        },
        svg("title", {}, chapterName(chapter)),
      ),
      chapter.volume !== all[i - 1]?.volume &&
        caption("volume", shortened(inOurLanguage(chapter.volume), 24), x(chapter.start), 10),
      caption("number", chapter.number ? String(chapter.number) : "", x(chapter.start), 23),
    ]);
}

function laneName(words, x, attributes) {
  const letters = Math.floor(x.range()[0] / 6.3);
  return svg(
    "text",
    { x: x.range()[0] - 8, y: 4, "text-anchor": "end", "font-size": 12, ...attributes },
    shortened(words, letters),
    svg("title", {}, words),
  );
}

/** Stretches of passages, each with the share of them that a character is in and the first such. */
function presenceBins(node, stretch) {
  const passages = within(found.passages, stretch),
    size = Math.ceil(passages.length / MOST_BINS);
  return d3
    .range(0, passages.length, size)
    .map(i => {
      const bin = passages.slice(i, i + size),
        hers = bin.filter(passage => passage.present.includes(node));
      return {
        start: bin[0].start,
        end: bin.at(-1).end,
        share: hers.length / bin.length,
        first: hers[0],
      };
    })
    .filter(bin => bin.share);
}

function presenceBars(node, stretch, x, height) {
  return presenceBins(node, stretch).map(bin =>
    svg("rect", {
      class: "presence",
      x: x(bin.start),
      y: -height / 2,
      width: x(bin.end) - x(bin.start),
      height,
      opacity: 0.25 + 0.75 * bin.share,
      "shape-rendering": "crispEdges",
      onclick: () => read(within(node.mentions, bin.first)[0] ?? bin.first, [node]),
    }),
  );
}

function presenceLane(node, x) {
  const onclick = () => go({ page: "character", name: node.name });
  return svg(
    "g",
    { "data-name": node.name },
    laneName(node.name, x, {
      class: "row-name",
      "font-weight": spotlight.nodes.has(node) ? 700 : 400,
      onclick,
    }),
    presenceBars(node, range, x, LANE - 7),
  );
}

/** A dot for each sentence, on a line from the first to the last of the whole book. */
function relationLane(edge, x) {
  const clamped = x.copy().clamp(true),
    d = `M${clamped(edge.first)} 0H${clamped(edge.last)}`;
  const words = wording(
    shortened(edge.head.name, 14),
    edge.label,
    shortened(edge.tail.name, 14),
  ).join("");
  return svg(
    "g",
    {
      class: classes({ [edge.type]: true, selected: spotlight.edge === edge }),
      "data-key": edge.key,
    },
    laneName(words, x, {
      class: "row-name typed",
      onclick: () => go({ page: "edge", key: edge.key }),
    }),
    svg("path", { class: "target", d }),
    svg("path", { class: `line ${lineStyle(edge)}`, "stroke-width": 1.5, d }),
    edge.evidence
      .filter(inRange)
      .map(each =>
        svg(
          "circle",
          { class: "dot", cx: x(each.start), r: 4, onclick: () => read(each, endsOf(edge)) },
          svg("title", {}, citation(each.start)),
        ),
      ),
  );
}
