// The rows of the panel's lists.
const QUOTE_REACH = 160; // letters of a long sentence that are shown on either side of its marks

const remark = (...words) => html("p", { class: "muted" }, words);

function row(key, next, words, aside, type = "") {
  return html(
    "button",
    { class: `row ${type}`, "data-key": key, onclick: () => go(next) },
    html("span", {}, words),
    html("span", { class: "muted" }, aside),
  );
}

const characterRow = (node, aside = number(shown.counts.get(node))) =>
  row(
    `character ${node.name}`,
    { page: "character", name: node.name },
    [node.name, node.edits.length > 0 && " ✓"],
    aside,
  );

const characterLink = node =>
  html(
    "button",
    {
      class: "link",
      "data-key": `link ${node.name}`,
      onclick: () => go({ page: "character", name: node.name }),
    },
    node.name,
  );

function edgeRow(edge) {
  const words = wording(edge.head.name, edge.label, html("b", {}, edge.tail.name));
  const support = edge.premises.length ? say("inferred") : `${edge.evidence.length}×`;
  const aside = edge.verdict ? say(edge.verdict) : `${support} · ${percent(edge.confidence)}`;
  return row(`edge ${edge.key}`, { page: "edge", key: edge.key }, words, aside, edge.type);
}

function tieRow(tie, node, network) {
  const other = otherEnd(tie, node);
  return row(
    `${network} ${other.name}`,
    { page: "pair", names: [node.name, other.name] },
    other.name,
    number(tie.events.length),
  );
}

/** A stretch of the text with its `marks`, which a click opens in its passage. */
function quoteRow(stretch, nodes, caption) {
  const marks = stretch.marks ?? [];
  const start = Math.max(stretch.start, (marks[0]?.start ?? stretch.start) - QUOTE_REACH);
  const end = Math.min(stretch.end, (marks.at(-1)?.end ?? start + QUOTE_REACH) + QUOTE_REACH);
  const pieces = [];
  let at = start;
  for (const mark of marks.filter(each => each.end > start)) {
    pieces.push(
      textOf(at, mark.start),
      html("mark", { class: mark.role }, textOf(Math.max(at, mark.start), mark.end)),
    );
    at = Math.max(at, mark.end);
  }
  pieces.push(textOf(at, end));
  if (start > stretch.start || stretch.isCut) pieces[0] = pieces[0].replace(/^\S*/, "…");
  if (end < stretch.end || stretch.isCut) pieces.push(pieces.pop().replace(/\S*$/, "…"));
  return html(
    "button",
    {
      class: "quote",
      "data-key": `quote ${stretch.start} ${marks[0]?.start} ${marks[1]?.start}`,
      onclick: () => read(stretch, nodes),
    },
    html("span", { lang: "de" }, pieces),
    html("small", {}, caption && `${caption} · `, citation(marks[0]?.start ?? start)),
  );
}

/** A few words on either side of some mentions. */
function around(mentions, nodes) {
  const marks = mentions.map(({ start, end, node }) => ({
    start,
    end,
    role: node === nodes[0] ? "head" : "tail",
  }));
  return {
    start: Math.max(marks[0].start - 70, 0),
    end: Math.min(marks.at(-1).end + 70, LENGTH),
    marks,
    isCut: true,
  };
}

/** A passage in which two meet, by the place where they are named closest to each other. */
function meetingRow(passage, nodes) {
  const mentions = within(found.mentions, passage).filter(mention => nodes.includes(mention.node));
  const turns = d3.pairs(mentions).filter(([a, b]) => a.node !== b.node);
  const [closest] = ranked(turns, ([a, b]) => a.start - b.start + 100 * (a.isName + b.isName));
  return quoteRow(
    closest && closest[1].start - closest[0].start < 300 ? around(closest, nodes) : passage,
    nodes,
  );
}

const speakersOf = speech => `${speech.speaker?.name ?? "?"} → ${speech.addressee?.name ?? "?"}`;
const speechRow = speech =>
  quoteRow(speech, [speech.speaker, speech.addressee], speakersOf(speech));
