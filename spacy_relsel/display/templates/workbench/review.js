// Talking to `relsel review`, the doubts that it wants settled, and the list of her edits.
const FIRST_DOUBTS = 5;
let isSending = false;

/** `onSaved` runs before the page is shown anew. */
async function send(address, content, onSaved = () => {}) {
  if (isSending) return;
  isSending = true;
  showStatus(say("saving"));
  const request = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(content),
  };
  let response, answer;
  try {
    response = await fetch(address, request);
    answer = await response.json();
  } catch {
    return showStatus(say("noServer"), true);
  } finally {
    isSending = false;
  }
  if (!response.ok) return showStatus(say(answer.reason, answer), true);
  load(answer);
  onSaved();
  refresh();
  showStatus(
    address === "undo" ? say("undone") : `${say("saved")} ${editWords(found.edits.at(-1))}`,
  );
}

function sendChange(change, onSaved = () => {}) {
  return send("change", change, () => {
    onSaved();
    const { action, who, name, new_label, turned } = found.edits.at(-1);
    if (action === "rename" && places.has(who[0])) places.set(name, places.get(who[0]));
    if (action === "add") amend({ page: "character", name });
    if (action === "relabel")
      amend({ key: edgeKey(who[Number(turned)], new_label, who[Number(!turned)]) });
  });
}

const undo = edit => edit && send("undo", { id: edit.id });

function showStatus(words, isProblem = false) {
  refill($("status"), html("span", { class: isProblem ? "problem" : "muted" }, words));
}

/** The name that a character has after the reader's renamings and merges. */
function currentName(name) {
  for (const { action, who, name: newName } of found.edits)
    if (who[0] === name && !found.named.has(name))
      name = { rename: newName, merge: who[1] }[action] ?? name;
  return name;
}

function editWords({ action, who: [a, b], name, forms, label, new_label, turned }) {
  const edge = (head, each, tail) =>
    each in found.labels ? wording(head, each, tail).join("") : `${head} ${each} ${tail}`;
  return say(`${action}Done`, {
    a,
    b,
    name,
    forms: forms.join(", "),
    who: [a, b].filter(Boolean).join(" & "),
    edge: edge(a, label, b),
    newEdge: turned ? edge(b, new_label, a) : edge(a, new_label, b),
  });
}

function editsSection() {
  const editRow = edit =>
    html(
      "p",
      { class: "edit" },
      editWords(edit),
      " ",
      edit.skipped && html("span", { class: "problem" }, say("skipped"), " "),
      EDITABLE &&
        html(
          "button",
          { class: "link", "data-key": `undo ${edit.id}`, onclick: () => undo(edit) },
          say("undo"),
        ),
    );
  return listSection("edits", [...found.edits].reverse(), editRow, {
    isOpen: found.edits.some(edit => edit.skipped),
  });
}

function doubtsSection(doubts) {
  return listSection("doubts", doubts, doubtRow, { isOpen: EDITABLE, length: FIRST_DOUBTS });
}

/** A question that leads to its evidence, with the answers as buttons. */
function doubtRow({ topic, who, label }, index) {
  const [a, b] = who;
  const question = (words, next) =>
    html(
      "button",
      { class: "link", "data-key": `doubt ${topic} ${who} ${label}`, onclick: () => go(next) },
      words,
    );
  const button = (key, next) =>
    html("button", { "data-key": `${key} ${index}`, onclick: () => go(next) }, say(key));
  const answer = (key, change) => changeButton(key, { who, ...change }, index);
  const dismiss = key => answer(key, { action: "dismiss", label: topic });
  const card = (heading, answers, type = "") =>
    html(
      "div",
      { class: `doubt ${type}` },
      heading,
      EDITABLE && html("div", { class: "tools" }, answers),
    );
  const theTwo = { page: "pair", names: who };
  if (topic === "same")
    return card(question(say("askSame", { a, b }), theTwo), [
      answer("yesMerge", { action: "merge" }),
      dismiss("no"),
    ]);
  if (topic === "unrelated")
    return card(question(say("askUnrelated", { a, b }), theTwo), [
      button("relate", theTwo),
      dismiss("nothing"),
    ]);
  if (topic === "two") {
    const splitting = {
      page: "character",
      name: a,
      open: { correctCharacter: true, splitOff: true },
    };
    return card(question(say("askTwo", { a }), splitting), [
      button("splitOff", splitting),
      dismiss("no"),
    ]);
  }
  const edge = edgeFor(edgeKey(a, label, b)),
    itsPage = { page: "edge", key: edge.key };
  return card(
    [
      question([wording(a, label, b), "?"], itsPage),
      html("span", { class: "muted" }, ` ${percent(edge.confidence)}`),
      edge.evidence.slice(0, 1).map(each => quoteRow(each, endsOf(edge))),
    ],
    [
      answer("confirm", { action: "confirm", label }),
      answer("reject", { action: "reject", label }),
      button("relabel", { ...itsPage, open: { relabel: true } }),
    ],
    edge.type,
  );
}

function startReview() {
  $("undo").onclick = () => undo(found.edits.at(-1));
  document.addEventListener("keydown", event => {
    const isUndo = event.key === "z" && (event.ctrlKey || event.metaKey) && !event.shiftKey;
    if (isUndo && !event.target.matches("input[type=text], input[type=search]"))
      undo(found.edits.at(-1));
  });
}
