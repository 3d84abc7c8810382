// A drawing that zooms and pans by wheel, drag, pinch, button and key.
const ZOOM_STEP = 1.4;
const PAN_STEP = 60;
const canTouch = () => navigator.maxTouchPoints > 0;

class Canvas {
  /** `draw` is called with the view, D3's {x, y, k}, whenever that changes. */
  constructor(element, draw) {
    this.element = element;
    this.selection = d3.select(element);
    this.zoom = d3
      .zoom()
      .scaleExtent([0.05, 12])
      .touchable(canTouch)
      .clickDistance(4)
      .extent(() => [[0, 0], stageSize()])
      .on("zoom", () => draw(d3.event.transform));
    this.selection.call(this.zoom).on("dblclick.zoom", null);
    element.onkeydown = event => this.press(event);
  }

  get view() {
    return d3.zoomTransform(this.element);
  }

  scaleBy(factor) {
    this.selection.call(this.zoom.scaleBy, factor);
  }

  moveBy(x, y) {
    this.selection.call(this.zoom.translateBy, x / this.view.k, y / this.view.k);
  }

  /** Show the box from `left, top` to `right, bottom`, with margins in pixels. */
  fit([left, right], [top, bottom], margin, largest) {
    const [width, height] = stageSize();
    const scale = Math.min(
      (width - 2 * margin.x) / (right - left),
      (height - 2 * margin.y) / (bottom - top),
      largest,
    );
    this.centre((left + right) / 2, (top + bottom) / 2, Math.max(scale, 0.05));
  }

  centre(x, y, scale = this.view.k) {
    const [width, height] = stageSize();
    this.selection.call(
      this.zoom.transform,
      d3.zoomIdentity
        .translate(width / 2, height / 2)
        .scale(scale)
        .translate(-x, -y),
    );
  }

  /** Bring a point into view, if it is out of it. */
  reveal({ x, y }) {
    const [width, height] = stageSize(),
      [left, top] = this.view.apply([x, y]);
    if (left < 0 || left > width || top < 0 || top > height) this.centre(x, y);
  }

  press(event) {
    const action = {
      "+": () => this.scaleBy(ZOOM_STEP),
      "=": () => this.scaleBy(ZOOM_STEP),
      "-": () => this.scaleBy(1 / ZOOM_STEP),
      0: () => $("fit").click(),
      ArrowLeft: () => this.moveBy(PAN_STEP, 0),
      ArrowRight: () => this.moveBy(-PAN_STEP, 0),
      ArrowUp: () => this.moveBy(0, PAN_STEP),
      ArrowDown: () => this.moveBy(0, -PAN_STEP),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }
}

const stageSize = () => [$("stage").clientWidth, $("stage").clientHeight];

/** `action`, at most once for each frame. */
function eachFrame(action) {
  let isDue = false;
  return () => {
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      action();
    });
  };
}
