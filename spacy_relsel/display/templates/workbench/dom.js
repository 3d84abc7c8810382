// Making elements. The book's text only ever reaches the page as text nodes, never as markup.
const $ = id => document.getElementById(id);

/** Sets attributes and "on…" handlers, and appends children. False and null are left out. */
function fill(element, attributes, ...children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function refill(element, ...children) {
  element.replaceChildren();
  return fill(element, {}, children);
}

/** The names whose conditions hold, for a class attribute. */
const classes = conditions =>
  Object.keys(conditions)
    .filter(name => conditions[name])
    .join(" ");

const ruler = document.createElement("canvas").getContext("2d");

function textWidth(text, size, weight = 400) {
  ruler.font = `${weight} ${size}px "Helvetica Neue", Helvetica, Arial, sans-serif`;
  return ruler.measureText(text).width;
}

const shortened = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

/** A Map from each key to its items. */
function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

/** A copy in descending order. */
const ranked = (items, valueOf) => [...items].sort((a, b) => valueOf(b) - valueOf(a));
