// The filters and the range of chapters, and what they leave to be shown.
const MAIN_CHARACTERS = 16;
const MOST_AT_FIRST = 40;
const SURE = 0.8;
const range = { first: 0, last: chapters.length - 1, start: 0, end: LENGTH };
const isWholeBook = () => range.first === 0 && range.last === chapters.length - 1;
const inRange = item => range.start <= item.start && item.start < range.end;

/** The nodes, edges and ties that pass the filters. */
let shown;

function applyFilters() {
  const counts = new Map(found.nodes.map(node => [node, within(node.mentions, range).length]));
  const isThere = node =>
    counts.get(node) || !node.mentions.length || within(node.passages, range).length;
  const cast = ranked(
    found.nodes.filter(node => node.inCast && isThere(node)),
    node => counts.get(node),
  );
  const crowd = $("crowd").value;
  const size =
    crowd === "everyone" ? Infinity : Number(crowd.replace("top", "")) || MAIN_CHARACTERS;
  const nodes = new Set(cast.slice(0, size));

  const isCurrent = edge =>
    edge.evidence.length ? edge.evidence.some(inRange) : endsOf(edge).every(isThere);
  const passing = found.edges.filter(edge => isWanted(edge) && isCurrent(edge));
  const bringsItsEnds = edge => (edge.accepted ? !crowd.startsWith("top") : crowd === "everyone");
  for (const edge of passing.filter(bringsItsEnds)) nodes.add(edge.head).add(edge.tail);
  const network = $("ties").value;
  shown = {
    counts,
    cast,
    nodes,
    passing,
    ties: network === "noTies" ? [] : tiesIn(network, range),
  };
  shown.edges = passing.filter(edge => endsOf(edge).every(node => nodes.has(node)));
}

function isWanted(edge) {
  const sureness = $("sureness").value;
  if (!$("types").querySelector(`[value="${edge.type}"]`).checked) return false;
  if (sureness === "alsoDoubtful") return edge.accepted || edge.confidence > 0;
  return edge.accepted && (sureness === "accepted" || edge.confidence >= SURE);
}

/** Who meets or talks with whom in a stretch. Each tie has its passages or speeches as `events`. */
function tiesIn(network, stretch) {
  const ties = new Map();
  function add(head, tail, event) {
    const key = pairKey(head, tail);
    if (!ties.has(key)) ties.set(key, { key, head, tail, events: [] });
    ties.get(key).events.push(event);
  }
  if (network === "meetings") {
    for (const passage of within(found.passages, stretch))
      for (const [i, node] of passage.present.entries())
        for (const other of passage.present.slice(i + 1)) add(node, other, passage);
  } else {
    for (const speech of within(found.speeches, stretch)) {
      const { speaker, addressee } = speech;
      if (speaker?.inCast && addressee?.inCast && speaker !== addressee)
        add(speaker, addressee, speech);
    }
  }
  return ranked(ties.values(), tie => tie.events.length);
}

/** Moving one end of the range past the other takes that along. */
function setRange(end, index) {
  range[end] = index;
  if (range.first > range.last) range.first = range.last = index;
  range.start = chapters[range.first].start;
  range.end = chapters[range.last].end;
  showRange();
}

function showRange() {
  const share = index => `${(100 * index) / (chapters.length - 1)}%`;
  for (const end of ["first", "last"]) {
    $(end).value = $(`${end}Slider`).value = range[end];
    fill($(`${end}Slider`), { "aria-valuetext": chapterName(chapters[range[end]]) });
  }
  fill($("sliders"), { style: `--from: ${share(range.first)}; --to: ${share(range.last)}` });
}

function rangeName() {
  const names = new Set([range.first, range.last].map(index => chapterName(chapters[index])));
  return isWholeBook() ? say("wholeBook") : [...names].join(" – ");
}

const chapterOptions = () =>
  chapters.map((chapter, i) => html("option", { value: i }, shortened(chapterName(chapter), 70)));

function showFilters() {
  $("range").hidden = chapters.length < 2;
  $("types").querySelector(".other").hidden = !found.edges.some(edge => edge.type === "other");
  for (const end of ["first", "last"]) {
    refill($(end), chapterOptions());
    $(`${end}Slider`).max = chapters.length - 1;
  }
  showRange();
}

/** A book with more related characters than the stage has room for begins with its main ones. */
function startFilters(changed) {
  applyFilters();
  if (shown.nodes.size > MOST_AT_FIRST) $("crowd").value = "top25";
  $("filters").onchange = changed;
  for (const end of ["first", "last"]) {
    $(end).onchange = $(`${end}Slider`).oninput = event => {
      setRange(end, Number(event.target.value));
      changed();
    };
  }
}
