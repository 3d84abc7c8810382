const byId = id => document.getElementById(id);
const count = n => n.toLocaleString("en");

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Draws the first few items, and more at each click, so that the page stays quick at any size.
function page(parent, items, draw, size, start = 0) {
  parent.append(...items.slice(start, start + size).map(draw));
  const left = items.length - start - size;
  if (left <= 0) return;
  const more = make("button", {}, `Show more (${count(left)} left)`);
  more.onclick = () => { more.remove(); page(parent, items, draw, 50, start + size); };
  parent.append(more);
}

function sentence(text, headStart, headEnd, tailStart, tailEnd) {
  const characters = [...text];  // offsets count code points
  const cuts = [...new Set([0, headStart, headEnd, tailStart, tailEnd, characters.length])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, i) => {
    const piece = characters.slice(cuts[i], end).join("");
    if (tailStart <= cuts[i] && end <= tailEnd) return make("mark", {className: "tail"}, piece);
    return headStart <= cuts[i] && end <= headEnd ? make("mark", {}, piece) : piece;
  });
}

function drawRow([text, ...rest]) {
  const [keep, score, suggestion] = rest.slice(4), verdict = keep ? "keep" : "drop";
  const instead = keep || suggestion === "NA" ? "" : make("span", {className: "muted"}, ` Rather: ${suggestion}`);
  return make("tr", {},
    make("td", {className: verdict}, `${keep ? "✓" : "✗"} ${verdict} ${score.toFixed(2)}`),
    make("td", {}, ...sentence(data.texts[text], ...rest.slice(0, 4)), instead));
}

function drawBag(bag) {
  const table = make("table", {});
  page(table, bag.rows, drawRow, 4);
  const note = make("small", {className: "muted"}, ` ${bag.label}, kept ${count(bag.kept)} of ${count(bag.rows.length)}`);
  return make("section", {className: "bag"}, make("h3", {}, `${bag.head} → ${bag.tail}`, note), table);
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

function showBags() {
  const [query, label, kind] = ["search", "label", "kind"].map(id => byId(id).value);
  const wanted = query.trim().toLowerCase();
  const bags = data.bags.filter(bag =>
    (!label || bag.label === label) && (!kind || bag.kind === kind) && bag.names.includes(wanted));
  byId("count").textContent = `${count(bags.length)} of ${count(data.bags.length)} bags, the largest first`;
  byId("bags").replaceChildren();
  page(byId("bags"), bags, drawBag, 20);
}

const total = {rows: 0, kept: 0, bags: 0, dropped: 0}, labels = new Map();
for (const bag of data.bags) {
  bag.kept = bag.rows.filter(row => row[5]).length;
  bag.kind = bag.kept === 0 ? "dropped" : bag.kept < bag.rows.length ? "mixed" : "kept";
  bag.names = `${bag.head} ${bag.tail}`.toLowerCase();
  if (!labels.has(bag.label)) labels.set(bag.label, {rows: 0, kept: 0, bags: 0, dropped: 0});
  for (const sum of [total, labels.get(bag.label)]) {
    sum.rows += bag.rows.length;
    sum.kept += bag.kept;
    sum.bags += 1;
    sum.dropped += bag.kept === 0;
  }
}
byId("summary").textContent = `Kept ${count(total.kept)} of ${count(total.rows)} positive rows. ` +
  `Dropped ${count(total.dropped)} of ${count(total.bags)} bags whole.`;
for (const [label, sum] of [...labels].sort((a, b) => b[1].rows - a[1].rows)) {
  const cell = value => make("td", {className: "number"}, value), rate = sum.kept / sum.rows;
  byId("labels").append(make("tr", {}, make("td", {}, label), cell(count(sum.rows)), cell(`${Math.round(100 * rate)}%`),
    make("td", {}, make("meter", {value: rate})), cell(count(sum.bags)), cell(count(sum.dropped))));
  byId("label").append(make("option", {value: label}, label));
}
if (data.episodes.length) {
  byId("curves").append(drawCurve("reward", "Reward"), drawCurve("keep_rate", "Keep rate"), drawCurve("entropy", "Entropy"));
} else {
  byId("curves").append("The policy wasn't trained: no label has enough rows to be judged.");
}
for (const id of ["search", "label", "kind"]) byId(id).oninput = showBags;
showBags();
