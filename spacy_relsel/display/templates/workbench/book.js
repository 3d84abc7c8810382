// The book and what was found in it, as objects that point to each other.

// Offsets count letters as Python does, but here a letter such as 😀 takes two places.
const wideLetters = [...BOOK.text.matchAll(/[\u{10000}-\u{10FFFF}]/gu)].map(
  (match, i) => match.index - i,
);
const placeOf = offset => offset + d3.bisectLeft(wideLetters, offset);
const textOf = (start, end) => BOOK.text.slice(placeOf(start), placeOf(end));
const LENGTH = BOOK.text.length - wideLetters.length;

const byStart = d3.bisector(item => item.start);
/** The index of the last item that starts at or before an offset. */
const indexAt = (items, offset) => Math.max(byStart.right(items, offset) - 1, 0);
/** The items that start within a stretch. */
const within = (items, { start, end }) =>
  items.slice(byStart.left(items, start), byStart.left(items, end));

const chapters = BOOK.chapters.map((chapter, i) => ({
  ...chapter,
  end: BOOK.chapters[i + 1]?.start ?? LENGTH,
}));
const chapterAt = offset => chapters[indexAt(chapters, offset)];
// Where the book prints no such word, a citation has it in English.
const inOurLanguage = words =>
  words.replace(/(^|, )(Chapter|Part|Opening)\b/g, (_, gap, word) => gap + say(word));
const chapterName = chapter => inOurLanguage(chapter.citation);

const paragraphs = [];
for (const words of BOOK.text.split("\n\n")) {
  const start = paragraphs.length ? paragraphs.at(-1).end + 2 : 0;
  paragraphs.push({ start, end: start + (wideLetters.length ? [...words].length : words.length) });
}

/** Such as "Zweiter Band, Drittes Kapitel, paragraph 12". A heading counts as a paragraph. */
function citation(offset) {
  const chapter = chapterAt(offset);
  const n = indexAt(paragraphs, offset) - indexAt(paragraphs, chapter.start) + 1;
  return `${chapterName(chapter)}, ${say("paragraph", { n })}`;
}

/** What the model found, with the reader's edits. `load` replaces it after each of them. */
let found;

function load(findings) {
  const nodes = findings.nodes.map(node => ({ ...node, mentions: [], speeches: [], passages: [] }));
  const mentions = findings.mentions.map(([start, end, node, isName]) => ({
    start,
    end,
    node: nodes[node],
    isName,
  }));
  const speeches = findings.speeches.map(([start, end, speaker, addressee]) => ({
    start,
    end,
    speaker: nodes[speaker],
    addressee: nodes[addressee],
  }));
  const passages = findings.passages.map(([start, end, present]) => ({
    start,
    end,
    present: present.map(i => nodes[i]),
  }));
  for (const mention of mentions) mention.node.mentions.push(mention);
  for (const speech of speeches) speech.speaker?.speeches.push(speech);
  for (const passage of passages) for (const node of passage.present) node.passages.push(passage);

  const edges = findings.edges.map(edge => {
    const [head, tail] = [nodes[edge.head], nodes[edge.tail]];
    const evidence = edge.evidence.map(each => ({
      ...each,
      marks: each.marks.map(([start, end, node]) => ({
        start,
        end,
        role: nodes[node] === head ? "head" : "tail",
      })),
    }));
    const [first, last] = d3.extent(evidence, each => each.start);
    return {
      ...edge,
      head,
      tail,
      evidence,
      first,
      last,
      key: edgeKey(head.name, edge.label, tail.name),
    };
  });
  found = {
    ...findings,
    nodes,
    mentions,
    speeches,
    passages,
    edges: ranked(edges, importance),
    named: new Map(nodes.map(node => [node.name, node])),
  };
}

const edgeKey = (head, label, tail) => JSON.stringify([head, label, tail]);
const edgeFor = key => found.edges.find(edge => edge.key === key);
const importance = edge =>
  Math.sqrt(edge.head.mentions.length * edge.tail.mentions.length) * (0.2 + edge.confidence);
const endsOf = link => [link.head, link.tail];
const otherEnd = (link, node) => (link.head === node ? link.tail : link.head);
const pairKey = (a, b) => (a.name < b.name ? `${a.name}\n${b.name}` : `${b.name}\n${a.name}`);
const labelName = label => found.labels[label][preferences.language];
const isMutual = label => found.labels[label].mutual || found.labels[label].general;

/** A relation in words, around whatever stands for its ends: "Luise – mother of Effi". */
function wording(head, label, tail) {
  const name = labelName(label);
  if (label === "loves" || found.labels[label].type === "other") return [head, ` ${name} `, tail];
  if (found.labels[label].general || label === "hasInLaw") return [head, " & ", tail, `: ${name}`];
  return [tail, ` – ${say("roleOf", { role: name })} `, head];
}
