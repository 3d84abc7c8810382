// A passage to read in, with its mentions and speakers marked and its place cited.
const READING_REACH = 2500; // letters before and after, and more with each click

/** Opens the text at `cited`, which may bring `marks`. The mentions of `nodes` stand out. */
function read(cited, nodes) {
  const spot = cited.marks?.[0]?.start ?? cited.start;
  const source = [BOOK.author && `${BOOK.author}: `, BOOK.title, ", ", citation(spot)].join("");
  const extent = { start: cited.start, end: cited.end };
  const article = html("article", { lang: "de", tabindex: 0, autofocus: true });

  function widen(before, after) {
    extent.start = boundary(Math.max(extent.start - before, 0), "start");
    extent.end = boundary(Math.min(extent.end + after, LENGTH), "end");
    const more = (key, onclick) =>
      html("button", { lang: preferences.language, onclick }, say(key));
    const fromBottom = article.scrollHeight - article.scrollTop,
      fromTop = article.scrollTop;
    refill(
      article,
      extent.start > 0 && more("earlier", () => widen(READING_REACH, 0)),
      paragraphs
        .slice(indexAt(paragraphs, extent.start), indexAt(paragraphs, extent.end) + 1)
        .map(paragraph => markedParagraph(paragraph, extent, cited, nodes)),
      extent.end < LENGTH && more("later", () => widen(0, READING_REACH)),
    );
    article.scrollTop = before ? article.scrollHeight - fromBottom : fromTop;
    article.focus();
  }

  function copy(event) {
    navigator.clipboard.writeText(source).then(() => {
      event.target.textContent = say("copied");
    });
  }

  refill(
    $("reader"),
    html(
      "div",
      { class: "tools" },
      html("h2", { id: "citation" }, source),
      navigator.clipboard && html("button", { onclick: copy }, say("copyCitation")),
      html("button", { id: "close", onclick: () => $("reader").close() }, say("close")),
    ),
    article,
  );
  widen(READING_REACH, READING_REACH);
  $("reader").showModal();
  (article.querySelector(".cited mark") ?? article.querySelector(".cited"))?.scrollIntoView({
    block: "center",
  });
}

/** The start or end of the paragraph at an offset or, in a very long one, of the passage. */
function boundary(offset, side) {
  const paragraph = paragraphs[indexAt(paragraphs, offset)];
  const isNear = Math.abs(paragraph[side] - offset) < READING_REACH;
  return isNear
    ? paragraph[side]
    : found.passages[indexAt(found.passages, offset - (side === "end"))][side];
}

function markedParagraph(paragraph, extent, cited, nodes) {
  const start = Math.max(paragraph.start, extent.start),
    end = Math.min(paragraph.end, extent.end);
  const mentions = within(found.mentions, { start, end });
  const speeches = found.speeches.slice(
    indexAt(found.speeches, start),
    indexAt(found.speeches, end) + 1,
  );
  const marks = cited.marks ?? [];
  const cuts = [...mentions, ...speeches, ...marks, cited]
    .flatMap(each => [each.start, each.end])
    .filter(cut => start < cut && cut < end);
  const pieces = d3
    .pairs([...new Set([start, ...cuts, end])].sort(d3.ascending))
    .map(([from, to]) => {
      const covers = each => each.start <= from && to <= each.end;
      const speech = speeches.find(covers),
        mention = mentions.findLast(covers);
      const role =
        marks.find(covers)?.role ?? (mention && ["head", "tail"][nodes.indexOf(mention.node)]);
      const words = role ? html("mark", { class: role }, textOf(from, to)) : textOf(from, to);
      return [
        speech?.start === from && html("span", { class: "speaker" }, speakersOf(speech)),
        html(
          "span",
          { class: classes({ speech, cited: covers(cited) }) },
          mention ? markedMention(mention, words) : words,
        ),
      ];
    });
  const chapter = chapterAt(start);
  return [chapter.start === start && html("h3", {}, chapterName(chapter)), html("p", {}, pieces)];
}

function markedMention({ node }, words) {
  function onclick() {
    $("reader").close();
    go({ page: "character", name: node.name });
  }
  return html("span", { class: "mention", title: node.name, onclick }, words);
}

$("reader").onclick = event => event.target === $("reader") && $("reader").close();
