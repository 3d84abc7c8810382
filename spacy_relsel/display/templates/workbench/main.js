// The four views, and what ties the controls to them.
const VIEWS = {
  network: {
    show: showNetwork,
    canvas: networkCanvas,
    fit: fitNetwork,
    placeOf: node => places.get(node.name),
  },
  tree: {
    show: showTree,
    canvas: treeCanvas,
    fit: fitTree,
    placeOf: node => pedigree.boxes.get(node),
  },
  timeline: { show: showTimeline },
  measures: { show: showMeasures },
};
let view = "network";

/** After the findings or the filters have changed. */
function refresh() {
  applyFilters();
  showPlace();
  if (EDITABLE) $("undo").disabled = !found.edits.length;
}

function showView() {
  for (const tab of $("tabs").children) {
    fill(tab, { "aria-pressed": String(tab.dataset.view === view) });
    $(tab.dataset.view).toggleAttribute("hidden", tab.dataset.view !== view);
  }
  $("zoom").hidden = !VIEWS[view].canvas;
  $("arrange").hidden = view !== "network";
  $("save").hidden = view === "measures";
  $("empty").textContent = VIEWS[view].show() ?? "";
}

function revealSpotlight() {
  const [node] = spotlight.nodes,
    point = node && VIEWS[view].placeOf?.(node);
  if (point) VIEWS[view].canvas.reveal(point);
}

/** What was in the middle stays there, at the same size. */
function keepViewOnResize() {
  let [width, height] = stageSize();
  new ResizeObserver(() => {
    const [newWidth, newHeight] = stageSize();
    if (newWidth === width && newHeight === height) return;
    for (const canvas of [networkCanvas, treeCanvas])
      canvas.moveBy((newWidth - width) / 2, (newHeight - height) / 2);
    [width, height] = [newWidth, newHeight];
    if (view === "timeline") showView();
  }).observe($("stage"));
}

for (const tab of $("tabs").children) {
  tab.onclick = () => {
    view = tab.dataset.view;
    showView();
  };
}
$("zoomIn").onclick = () => VIEWS[view].canvas.scaleBy(ZOOM_STEP);
$("zoomOut").onclick = () => VIEWS[view].canvas.scaleBy(1 / ZOOM_STEP);
$("fit").onclick = () => VIEWS[view].fit();
$("arrange").onclick = () => {
  places.clear();
  showView();
};
$("saveSvg").onclick = () => savePicture("svg");
$("savePng").onclick = () => savePicture("png");

load(FINDINGS);
startPanel();
startFilters(eachFrame(refresh));
if (EDITABLE) startReview();
startPreferences(() => {
  showFilters();
  refill($("status"));
  refresh();
});
keepViewOnResize();
