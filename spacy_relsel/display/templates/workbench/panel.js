// The panel at the side. Where she is in it lives in the browser's history, so that going back,
// by whatever means, restores the page with its search, open sections, scrolling and focus.
const PAGE_LENGTH = 30; // rows that a list shows at first

/** {page, …what the page is about, query, depth, open, lengths, scroll, focus} */
let place = { page: "overview", depth: 0 };

/** What the panel's page is about, for the views to highlight. */
let spotlight;

function go(next) {
  const focus = document.activeElement.closest("#panel [data-key], #search");
  amend({ scroll: $("panel").scrollTop, focus: focus && (focus.dataset.key ?? "search") });
  place = { query: next.page === "overview" ? "" : place.query, ...next, depth: place.depth + 1 };
  history.pushState(place, "");
  showPlace();
  $("panel").scrollTop = 0;
  if (next.page !== "search" && focus) $("panel").querySelector("h2").focus();
  revealSpotlight();
}

function amend(changes) {
  place = { ...place, ...changes };
  history.replaceState(place, "");
}

function showPlace() {
  showPanel();
  showView();
}

function showPanel() {
  const focus = document.activeElement.closest("#panel [data-key]")?.dataset.key,
    scroll = $("panel").scrollTop;
  const page = PAGES[place.page](place) ?? PAGES.overview();
  spotlight = makeSpotlight(page);
  refill($("panel"), html("h2", { tabindex: -1, "data-key": "title" }, page.title), page.content);
  $("panel").scrollTop = scroll;
  if (focus) focusOn(focus);
  $("search").value = place.query ?? "";
  $("back").disabled = !place.depth;
}

function focusOn(key) {
  const keyed = [...$("panel").querySelectorAll("[data-key]")];
  (key === "search"
    ? $("search")
    : (keyed.find(each => each.dataset.key === key) ?? keyed[0])
  ).focus({ preventScroll: true });
}

/** A page names its `nodes`, and `edges` to draw whatever the filters say. With one node, all around her is lit. */
function makeSpotlight({ nodes = [], edges = [], edge }) {
  const own = new Set(nodes);
  const isOwn = link =>
    own.size === 1
      ? endsOf(link).some(node => own.has(node))
      : endsOf(link).every(node => own.has(node));
  const links = [...shown.edges, ...shown.ties, ...edges].filter(isOwn);
  const lit = new Set([...own, ...links, ...links.flatMap(endsOf)]);
  return { nodes: own, edges, edge, isOn: own.size > 0, has: item => lit.has(item) };
}

/** A titled part of a page that folds. `content` is only called once it is open. */
function section(key, count, content, isOpenAtFirst = true) {
  if (count === 0) return null;
  const isOpen = place.open?.[key] ?? isOpenAtFirst;
  function toggle(event) {
    event.preventDefault();
    amend({ open: { ...place.open, [key]: !isOpen } });
    showPanel();
  }
  return html(
    "details",
    { open: isOpen, id: `section-${key}` },
    html(
      "summary",
      { "data-key": `section ${key}`, onclick: toggle },
      say(key),
      count && html("span", { class: "muted" }, ` ${number(count)}`),
    ),
    isOpen && content(),
  );
}

/** A section of rows. If they are many, a button says how many more there are. */
function listSection(key, items, row, { isOpen = true, length = PAGE_LENGTH, note } = {}) {
  const shownLength = place.lengths?.[key] ?? length;
  function showMore() {
    amend({ lengths: { ...place.lengths, [key]: shownLength + 2 * PAGE_LENGTH } });
    showPanel();
  }
  return section(
    key,
    items.length,
    () => [
      note && remark(note),
      items.slice(0, shownLength).map(row),
      items.length > shownLength &&
        html(
          "button",
          { class: "link", "data-key": `more ${key}`, onclick: showMore },
          say("more", { n: items.length - shownLength }),
        ),
    ],
    isOpen,
  );
}

function startPanel() {
  history.replaceState(place, "");
  window.onpopstate = event => {
    place = event.state;
    showPlace();
    $("panel").scrollTop = place.scroll ?? 0;
    if (place.focus) focusOn(place.focus);
  };
  const back = () => place.depth && history.back();
  $("back").onclick = back;
  $("home").onclick = () => go({ page: "overview" });
  document.addEventListener("keydown", event => {
    const isTyping = event.target.matches("input[type=text], input[type=search], select");
    if (event.key === "Escape" && !$("reader").open && !isTyping) back();
  });
  $("search").oninput = ({ target: { value: query } }) => {
    if (place.page !== "search") return go({ page: "search", query });
    amend({ query });
    showPlace();
  };
  $("search").onkeydown = event =>
    event.key === "Enter" && $("panel").querySelector(".row")?.click();
}
