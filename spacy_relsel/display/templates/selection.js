const PAGE = 200;  // rows drawn at a time, so that the page stays quick at any size
const VERDICTS_FILE = "judgments.jsonl";
const byId = id => document.getElementById(id);
const count = n => n.toLocaleString("en");
const percent = share => `${Math.round(100 * share)}%`;
const fold = text => text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "")
  .replace(/[ßøłđæœı]/g, letter => ({ß: "ss", ø: "o", ł: "l", đ: "d", æ: "ae", œ: "oe", ı: "i"})[letter]);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const rows = data.rows.map(([id, key, label, decision, score, suggestion, earlier, fromRounds, reason, text, places]) =>
  ({id, key, label, decision, score, suggestion, earlier, fromRounds, reason: data.reasons[reason], text: data.texts[text], places}));

// Offsets count code points.
const names = ({text, places}) => [0, 2].map(i => [...text].slice(places[i], places[i + 1]).join(""));

// Verdicts. The browser keeps them, by their sentences, so that they outlast a reload and a new run.

const storageKey = `relsel-verdicts-1:${corpus}`;
const keyOf = row => row.storedAs ??= `${row.key} ${row.label}`;
const verdicts = new Map(stored()), undoable = [];
let unsaved = false;

function stored() {
  try { return JSON.parse(localStorage.getItem(storageKey)) ?? []; } catch { return []; }
}

function store() {
  try { localStorage.setItem(storageKey, JSON.stringify([...verdicts])); } catch { /* leaving the page still asks */ }
}

// The verdict given here, unless a run has taken in another since.
function verdictOn(row) {
  const verdict = verdicts.get(keyOf(row));
  if (!verdict) return row.earlier;
  const [correct, earlier] = verdict;
  return earlier === row.earlier ? correct : row.earlier;
}

function setVerdict(row, verdict) {
  if (verdict) verdicts.set(keyOf(row), verdict); else verdicts.delete(keyOf(row));
  store();
  unsaved = true;
  const at = listed.indexOf(row);
  byId("rows").children[at]?.replaceWith(drawRow(row, at));
  showCounts();
}

function judge(at, correct) {
  const row = listed[at];
  if (!row) return;
  undoable.push([row, verdicts.get(keyOf(row))]);
  setVerdict(row, [correct, row.earlier]);
  moveTo(at + 1);
}

function undo() {
  if (!undoable.length) return;
  const [row, before] = undoable.pop();
  setVerdict(row, before);
  if (listed.includes(row)) moveTo(listed.indexOf(row));
}

// What people labelled in rounds stands in the corpus itself.
const toSave = () => rows.filter(row => KINDS.Judged(row) && !(row.fromRounds && verdictOn(row) === row.earlier));

function save() {
  const lines = toSave().map(row => {
    const [head, tail] = names(row);
    return JSON.stringify({id: row.id, head, label: row.label, tail, correct: verdictOn(row), sentence: row.text, key: row.key}) + "\n";
  });
  if (!lines.length) return;
  make("a", {href: URL.createObjectURL(new Blob(lines)), download: VERDICTS_FILE}).click();
  unsaved = false;
  byId("saved").hidden = false;
  byId("saved").replaceChildren(`Saved ${count(lines.length)} among your downloads. Give the file to relsel clean or relsel train: `,
    make("code", {}, `--judgments ${VERDICTS_FILE}`));
}

// The list of rows.

const KINDS = {
  Dropped: row => row.decision === "dropped" || row.decision === "relabelled",
  Relabelled: row => row.decision === "relabelled",
  Missing: row => row.decision === "missing",
  Judged: row => verdictOn(row) !== null,
  Kept: row => row.decision === "kept" || row.decision === "unchecked",
  All: () => true,
};
let kind = rows.some(KINDS.Dropped) ? "Dropped" : "All", matching = rows, listed = [], current = 0;

function sentence({text, places}) {
  const characters = [...text], [headStart, headEnd, tailStart, tailEnd] = places;
  const cuts = [...new Set([0, ...places, characters.length])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, i) => {
    const piece = characters.slice(cuts[i], end).join("");
    if (tailStart <= cuts[i] && end <= tailEnd) return make("mark", {className: "tail"}, piece);
    return headStart <= cuts[i] && end <= headEnd ? make("mark", {}, piece) : piece;
  });
}

function drawRow(row, at) {
  const [head, tail] = names(row), hasScore = !["unchecked", "missing", "rejected"].includes(row.decision);
  const reason = row.reason.replace(/\{(head|tail)\}/g, (_, end) => end === "head" ? head : tail);
  const button = (title, correct) => make("button", {
    ariaPressed: String(verdictOn(row) === correct), tabIndex: -1, onclick: event => { event.stopPropagation(); judge(at, correct); }}, title);
  return make("article", {className: at === current ? "row current" : "row", onclick: () => moveTo(at)},
    make("div", {className: `decision ${row.decision}`}, row.decision, make("small", {}, hasScore ? `score ${row.score.toFixed(2)}` : "")),
    make("div", {},
      make("p", {}, `${head} `, make("b", {}, row.label), ` ${tail}`, row.suggestion ? `, rather ${row.suggestion}` : ""),
      make("p", {className: "sentence"}, ...sentence(row)),
      make("p", {className: "reason muted"}, reason)),
    make("div", {}, button("Yes", true), " ", button("No", false)));
}

function drawMore() {
  const drawn = byId("rows").children.length;
  byId("rows").append(...listed.slice(drawn, drawn + PAGE).map((row, i) => drawRow(row, drawn + i)));
  const left = listed.length - byId("rows").children.length;
  Object.assign(byId("more"), {hidden: !left, textContent: `Show more (${count(left)} left)`});
}

function moveTo(at) {
  const drawn = byId("rows").children;
  drawn[current]?.classList.remove("current");
  current = Math.max(0, Math.min(at, listed.length - 1));
  if (current >= drawn.length) drawMore();
  drawn[current]?.classList.add("current");
  drawn[current]?.scrollIntoView({block: "nearest"});
}

function showRows() {
  const label = byId("label").value, words = fold(byId("search").value).split(/\s+/).filter(Boolean);
  const hasWord = (row, word) => (row.folded ??= fold(`${row.text} ${row.label} ${row.id}`)).includes(word);
  matching = rows.filter(row => (!label || row.label === label) && words.every(word => hasWord(row, word)));
  listed = matching.filter(KINDS[kind]);
  current = 0;
  const elsewhere = !listed.length && matching.length ? `, but ${count(matching.length)} under All` : "";
  byId("count").textContent = `${count(listed.length)} listed${elsewhere}.`;
  byId("rows").replaceChildren();
  drawMore();
  showCounts();
}

function showCounts() {
  for (const button of byId("kinds").children) {
    button.textContent = `${button.value} ${count(matching.filter(KINDS[button.value]).length)}`;
    button.ariaPressed = String(button.value === kind);
  }
  const judged = toSave();
  Object.assign(byId("save"), {disabled: !judged.length, textContent: `Save verdicts (${count(judged.length)})`});
  for (const label of data.labels) {
    // A row that was judged before the run is decided by its verdict, and so tests nothing.
    const own = judged.filter(row => row.label === label.name && row.earlier === null);
    const agreed = own.filter(row => verdictOn(row) === (KINDS.Kept(row) || KINDS.Missing(row))).length;
    label.cell.textContent = own.length ? `agree on ${count(agreed)} of ${count(own.length)}` : "";
  }
}

// The overview.

const size = label => label.kept + label.dropped + label.relabelled;

function drawLabel(label) {
  const cell = value => make("td", {className: "number"}, value), total = size(label) || 1;
  const parts = ["dropped", "relabelled"].map(part => make("span", {className: part, style: `width: ${100 * label[part] / total}%`}));
  const choose = () => { byId("label").value = label.name; kind = label.kept < total ? "Dropped" : "All"; showRows(); moveTo(0); };
  const [trust, why] = label.trust;
  label.cell = make("td", {});
  return make("tr", {},
    make("td", {}, make("button", {onclick: choose}, label.name), ...label.phrases.map(phrase => make("small", {}, phrase))),
    cell(count(size(label))),
    cell(label.judged ? percent(1 - label.kept / total) : "unknown"),
    make("td", {}, label.judged ? make("div", {className: "bar"}, ...parts) : make("div", {className: "bar unchecked"})),
    cell(label.judged ? count(label.missing) : ""),
    make("td", {}, make("b", {}, trust), make("small", {}, why)),
    label.cell);
}

function drawCurve(key, title) {
  const values = data.episodes.map(episode => episode[key]);
  const low = Math.min(0, ...values), high = Math.max(key === "reward" ? low + 0.01 : 1, ...values);
  const points = values.map((value, i) => [45 + 245 * i / (values.length - 1 || 1), 125 - 110 * (value - low) / (high - low)]);
  const figure = make("figure", {});
  figure.innerHTML = `<figcaption>${title}</figcaption><svg viewBox="0 0 300 150"><polyline points="${points.join(" ")}"/>
    <text x="38" y="19" text-anchor="end">${high.toFixed(2)}</text><text x="38" y="129" text-anchor="end">${low.toFixed(2)}</text>
    <text x="45" y="144">episode 1</text><text x="290" y="144" text-anchor="end">${values.length}</text></svg>`;
  return figure;
}

function showOverview() {
  const [dropped, relabelled, missing, kept] = ["Dropped", "Relabelled", "Missing", "Kept"].map(name => rows.filter(KINDS[name]).length);
  const unchecked = rows.filter(row => row.decision === "unchecked").length;
  byId("summary").textContent = `Dropped ${count(dropped)} of ${count(dropped + kept)} labelled rows` +
    (relabelled ? `, of which ${count(relabelled)} seem to have another label.` : ".") +
    (missing ? ` Labels that seem to be missing: ${count(missing)}.` : "") +
    (unchecked ? ` Kept without a check, as their label was left alone: ${count(unchecked)}.` : "");
  for (const label of data.labels) {
    byId("labels").append(drawLabel(label));
    byId("label").append(make("option", {value: label.name}, label.name));
  }
  if (data.episodes.length) {
    byId("curves").append(drawCurve("reward", "Reward"), drawCurve("keep_rate", "Keep rate"), drawCurve("entropy", "Entropy"));
  }
}

const KEYS = {
  y: () => judge(current, true), n: () => judge(current, false), u: undo, s: save,
  j: () => moveTo(current + 1), k: () => moveTo(current - 1), "/": () => byId("search").select(),
};

document.onkeydown = event => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target === byId("search")) {
    if (event.key === "Enter") { event.target.blur(); moveTo(current); }
    return;
  }
  const key = event.key.toLowerCase();
  if (!Object.hasOwn(KEYS, key)) return;
  event.preventDefault();
  const place = byId("rows").children[current]?.getBoundingClientRect();
  const isOutOfSight = place && ((place.bottom > innerHeight && place.top > innerHeight / 2) || place.bottom < 0);
  if ("yn".includes(key) && isOutOfSight) moveTo(current);  // no verdict on a row that she can't see
  else if (!event.repeat || "jk".includes(key)) KEYS[key]();
};
window.onstorage = () => {  // from another tab
  verdicts.clear();
  for (const [key, verdict] of stored()) verdicts.set(key, verdict);
  showCounts();
};
window.onbeforeunload = event => { if (unsaved) event.preventDefault(); };
byId("kinds").append(...Object.keys(KINDS).map(value => make("button", {value, onclick: () => { kind = value; showRows(); }})));
byId("search").oninput = byId("label").oninput = showRows;
byId("more").onclick = drawMore;
byId("save").onclick = save;
showOverview();
showRows();
