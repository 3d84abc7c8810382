// The panel's pages. Each gives a title, its content, and what the views should highlight.
// One whose subject no longer exists gives nothing, and the overview stands in.
const PAGES = { overview, search, character, edge: edgePage, pair };

function overview() {
  return {
    title: rangeName(),
    content: [
      remark(
        say("shownNow", {
          nodes: shown.nodes.size,
          cast: shown.cast.length,
          edges: shown.edges.length,
          all: shown.passing.length,
        }),
        " ",
        say(EDITABLE ? "reviewHint" : "readHint"),
      ),
      EDITABLE && doubtsSection(found.doubts),
      editsSection(),
      listSection("relations", shown.passing, edgeRow, { length: 200 }),
      listSection("characters", shown.cast, node => characterRow(node)),
      listSection("claims", found.claims, claimRow, { isOpen: false }),
      !EDITABLE && doubtsSection(found.doubts),
      EDITABLE && addCharacterForm(),
    ],
  };
}

function claimRow({ head, label, tail, sentence, borne_out }) {
  return html(
    "p",
    {},
    html("b", {}, wording(head, label, tail)),
    ` (${say(borne_out ? "borneOut" : "notBorneOut")})`,
    html("br", {}),
    html("span", { class: "muted", lang: "de" }, sentence),
  );
}

/** Gieshübler, Gieshuebler and GIESHUBLER are alike. */
const folded = text =>
  text
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/ß/g, "ss")
    .replace(/([aou])e/g, "$1")
    .replace(/\s+/g, " ")
    .trim();

function search({ query }) {
  const words = folded(query).split(" ");
  if (!words[0]) return null;
  const formOf = node =>
    [node.name, ...node.forms.map(([form]) => form)].find(form =>
      words.every(word => folded(form).includes(word)),
    );
  const matches = ranked(found.nodes.filter(formOf), node => node.mentions.length);
  const matchRow = node =>
    characterRow(node, formOf(node) === node.name ? number(node.mentions.length) : formOf(node));
  return {
    title: say("search"),
    nodes: matches.filter((node, i) => i === 0 || shown.nodes.has(node)),
    content: listSection("characters", matches, matchRow) ?? remark(say("noneFound")),
  };
}

function character({ name }) {
  const node = found.named.get(currentName(name));
  if (!node) return null;
  const isHers = link => endsOf(link).includes(node);
  const edges = found.edges.filter(isHers),
    relations = edges.filter(edge => edge.accepted);
  const ties = network =>
    listSection(network, tiesIn(network, range).filter(isHers), tie => tieRow(tie, node, network), {
      length: 6,
    });
  const strip = svg(
    "svg",
    {
      class: "strip",
      viewBox: "0 -9 1000 18",
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": say("whoIsPresent"),
    },
    presenceBars(node, { start: 0, end: LENGTH }, offset => (1000 * offset) / LENGTH, 18),
  );
  return {
    title: node.name,
    nodes: [node],
    edges: shown.passing.filter(isHers),
    content: [
      remark(
        [
          say(GENDER_NAMES[node.gender]),
          say("mentionCount", { n: node.mentions.length }),
          ...node.edits.map(edit => say(edit)),
        ].join(" · "),
      ),
      html("p", { lang: "de" }, shortened(node.forms.map(([form]) => form).join(" · "), 240)),
      strip,
      node.passages.length > 0 &&
        remark(stretchName("presentIn", node.passages[0].start, node.passages.at(-1).start)),
      EDITABLE && characterForms(node),
      listSection(
        "relations",
        relations.filter(edge => shown.passing.includes(edge)),
        edgeRow,
        { length: Infinity },
      ),
      listSection(
        "hiddenRelations",
        relations.filter(edge => !shown.passing.includes(edge)),
        edgeRow,
        { length: Infinity },
      ),
      !relations.length && remark(say("noRelations")),
      listSection(
        "doubtfulRelations",
        edges.filter(edge => !edge.accepted),
        edgeRow,
        { isOpen: false },
      ),
      ties("meetings"),
      ties("conversations"),
      listSection("speeches", within(node.speeches, range), speechRow, { isOpen: false }),
      listSection(
        "mentions",
        within(node.mentions, range),
        mention => quoteRow(around([mention], [node]), [node]),
        { isOpen: node.mentions.length < 10 },
      ),
    ],
  };
}

function stretchName(key, start, end) {
  const [first, last] = [start, end].map(offset => chapterName(chapterAt(offset)));
  return first === last ? say(`${key}One`, { first }) : say(key, { first, last });
}

function edgePage({ key }) {
  const edge = edgeFor(key);
  if (!edge) return null;
  const nodes = endsOf(edge),
    sentence = each => quoteRow(each, nodes);
  const marked = (node, role) => html("mark", { class: role }, node.name);
  const standing = edge.verdict
    ? say(edge.verdict)
    : say(edge.accepted ? "confidence" : "onlyDoubt", { p: percent(edge.confidence) });
  const premiseRow = premise =>
    edgeFor(edgeKey(...premise))
      ? edgeRow(edgeFor(edgeKey(...premise)))
      : html("p", {}, wording(...premise));
  return {
    title: wording(marked(edge.head, "head"), edge.label, marked(edge.tail, "tail")),
    nodes,
    edge,
    edges: [edge],
    content: [
      remark([standing, edge.in_summary && say("inSummary")].filter(Boolean).join(" · ")),
      edge.evidence.length > 0 && remark(stretchName("statedIn", edge.first, edge.last)),
      html(
        "div",
        { class: "tools" },
        characterLink(edge.head),
        " · ",
        characterLink(edge.tail),
        " · ",
        html(
          "button",
          {
            class: "link",
            "data-key": "pair",
            onclick: () => go({ page: "pair", names: nodes.map(node => node.name) }),
          },
          say("theTwo"),
        ),
      ),
      EDITABLE && edgeForms(edge),
      listSection("premises", edge.premises, premiseRow),
      listSection("sentences", edge.evidence.filter(inRange), sentence),
      listSection(
        "otherChapters",
        edge.evidence.filter(each => !inRange(each)),
        sentence,
        { isOpen: false },
      ),
    ],
  };
}

function pair({ names }) {
  const nodes = names.map(name => found.named.get(currentName(name)));
  if (nodes.includes(undefined) || nodes[0] === nodes[1]) return null;
  const isTheirs = link => endsOf(link).every(node => nodes.includes(node));
  const events = network => tiesIn(network, range).find(isTheirs)?.events ?? [];
  const edges = ranked(found.edges.filter(isTheirs), edge => -(edge.first ?? LENGTH));
  return {
    title: [html("mark", {}, nodes[0].name), " & ", html("mark", { class: "tail" }, nodes[1].name)],
    nodes,
    content: [
      html("div", { class: "tools" }, characterLink(nodes[0]), " · ", characterLink(nodes[1])),
      EDITABLE && relateForm(nodes[0], nodes[1], !edges.some(edge => edge.accepted)),
      listSection(
        "relations",
        edges.filter(edge => edge.accepted),
        edgeRow,
      ),
      listSection(
        "doubtfulRelations",
        edges.filter(edge => !edge.accepted),
        edgeRow,
      ),
      listSection("meetings", events("meetings"), passage => meetingRow(passage, nodes), {
        length: 5,
      }),
      listSection("conversations", events("conversations"), speechRow, { length: 5 }),
    ],
  };
}
