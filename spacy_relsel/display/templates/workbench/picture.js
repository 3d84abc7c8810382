// The current view as a picture that stands alone: with title, legend, background and highlight.
const STYLES = [
  "fill",
  "stroke",
  "stroke-width",
  "stroke-opacity",
  "stroke-dasharray",
  "stroke-linecap",
  "stroke-linejoin",
  "paint-order",
  "opacity",
  "font-family",
  "font-style",
  "text-anchor",
  "dominant-baseline",
];
const CAPTION = { top: 58, bottom: 34 };

function makePicture() {
  const drawing = view === "timeline" ? $("timeline").firstChild : $(view);
  const { width, height } = drawing.getBoundingClientRect();
  const total = { width: Math.max(width, 760), height: height + CAPTION.top + CAPTION.bottom };
  const subject = [...spotlight.nodes].map(node => node.name).join(" & ");
  const subtitle = [BOOK.author, say(view), rangeName(), subject].filter(Boolean).join(" · ");
  const picture = svg(
    "svg",
    { ...total, viewBox: `0 0 ${total.width} ${total.height}` },
    svg("title", {}, BOOK.title),
    svg("rect", { ...total, style: "fill: var(--paper)" }),
    svg("text", { x: 16, y: 28, "font-size": 21, style: "font-family: var(--serif)" }, BOOK.title),
    svg("text", { class: "muted", x: 16, y: 47, "font-size": 12 }, subtitle),
    svg(
      "svg",
      { y: CAPTION.top, width, height },
      [...drawing.children].map(child => child.cloneNode(true)),
    ),
    fill(legend(drawing), { transform: `translate(16 ${total.height - 16})` }),
  );
  picture.querySelectorAll(".crowded").forEach(label => label.remove());
  writeOutStyles(picture);
  return picture;
}

/** Only what the drawing has. */
function legend(drawing) {
  const entries = [
    ...["family", "love", "professional", "social", "other"].map(type => [
      `.${type}`,
      `line ${type}`,
      type,
    ]),
    [".unstated", "line other unstated", "inferred"],
    [".doubtful", "line other doubtful", "doubtful"],
    [".tie", "tie", $("ties").value],
  ].filter(([selector]) => drawing.querySelector(selector));
  let x = 0;
  return svg(
    "g",
    {},
    entries.map(([, style, key]) => {
      const entry = [
        svg("path", {
          class: style,
          d: `M${x} 0h22`,
          "stroke-width": style === "tie" ? 6 : 2.5,
          "stroke-opacity": style === "tie" ? 0.4 : 1,
        }),
        svg("text", { x: x + 28, y: 4, "font-size": 12 }, say(key)),
      ];
      x += textWidth(say(key), 12) + 46;
      return entry;
    }),
  );
}

/** Other programs have no style sheet of ours, so each element gets its style as attributes. */
function writeOutStyles(picture) {
  document.body.append(picture);
  const elements = [...picture.querySelectorAll("g, text, path, circle, rect")];
  const styles = elements.map(element => {
    const computed = getComputedStyle(element);
    const isGroup = element.tagName === "g";
    return Object.fromEntries(
      (isGroup ? ["opacity"] : STYLES).map(name => [
        name,
        computed.getPropertyValue(name).replace("rgba(0, 0, 0, 0)", "none"),
      ]),
    );
  });
  picture.remove();
  elements.forEach((element, i) => fill(element, styles[i]).removeAttribute("style"));
}

async function savePicture(format) {
  const picture = makePicture();
  let file = new Blob([new XMLSerializer().serializeToString(picture)], { type: "image/svg+xml" });
  if (format === "png") {
    const image = html("img", { src: URL.createObjectURL(file) });
    await image.decode();
    const canvas = html("canvas", { width: 2 * image.width, height: 2 * image.height });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    file = await new Promise(resolve => canvas.toBlob(resolve));
  }
  html("a", {
    href: URL.createObjectURL(file),
    download: `${shortened(BOOK.title, 80)} - ${say(view)}.${format}`,
  }).click();
}
