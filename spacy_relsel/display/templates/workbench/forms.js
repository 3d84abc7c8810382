// The forms by which the reader edits characters and edges.

/** A form that folds. `changeOf` makes the change from its fields' values. */
function editForm(key, fields, changeOf, isOpen = false) {
  async function submit(event) {
    event.preventDefault();
    const change = changeOf(new FormData(event.target));
    await sendChange(change, () => amend({ open: { ...place.open, [key]: false } }));
  }
  return section(
    key,
    undefined,
    () =>
      html(
        "form",
        { class: "edit", onsubmit: submit },
        fields(),
        html("button", { "data-key": `submit ${key}` }, say("saveChange")),
      ),
    isOpen,
  );
}

const field = (key, control) => html("label", {}, say(key), control);
const textField = (key, value = "") =>
  field(
    key,
    html("input", { type: "text", name: key, value, maxlength: 200, required: key === "name" }),
  );
const option = (value, words, chosen) =>
  html("option", { value, selected: value === chosen }, words);
const choice = (name, value, words) =>
  html("label", { class: "choice" }, html("input", { type: "checkbox", name, value }), words);

function genderField(chosen) {
  const genders = Object.keys(GENDER_NAMES).filter(gender => gender || !chosen);
  return field(
    "gender",
    html(
      "select",
      { name: "gender" },
      genders.map(gender => option(gender, say(GENDER_NAMES[gender]), chosen)),
    ),
  );
}

function characterSelect(name, chosen, except) {
  const options = found.nodes
    .filter(node => node !== except)
    .map(node => option(node.name, `${node.name} (${node.mentions.length})`, chosen?.name));
  return html("select", { name, required: true }, option("", "…"), options);
}

/** A label, and the two sentences that it can make of a pair, one of which she picks. */
function relationFields(ends, chosen = "") {
  const byType = grouped(Object.keys(found.labels), label => found.labels[label].type);
  const label = html(
    "select",
    { name: "label", required: true },
    option("", "…"),
    [...byType].map(([type, own]) =>
      html(
        "optgroup",
        { label: say(type) },
        own.map(each => option(each, labelName(each), chosen)),
      ),
    ),
  );
  const directions = html("div", {});
  function showDirections() {
    const [a, b] = ends();
    const ways =
      !label.value || !b
        ? []
        : isMutual(label.value)
          ? [[a, b]]
          : [
              [a, b],
              [b, a],
            ];
    refill(
      directions,
      ways.map(([head, tail], i) =>
        html(
          "label",
          { class: "choice" },
          html("input", { type: "radio", name: "turned", value: i ? "yes" : "", checked: i === 0 }),
          wording(head, label.value, tail).join(""),
        ),
      ),
    );
  }
  label.onchange = showDirections;
  showDirections();
  return { fields: [field("relation", label), directions], showDirections };
}

function relateForm(node, other, isOpen = false) {
  function fields() {
    const select = characterSelect("other", other, node);
    const relation = relationFields(() => [node.name, select.value]);
    select.onchange = relation.showDirections;
    return [field("withWhom", select), relation.fields];
  }
  return editForm(
    "relate",
    fields,
    form => {
      const who = [node.name, form.get("other")];
      return {
        action: "relate",
        label: form.get("label"),
        who: form.get("turned") ? who.reverse() : who,
      };
    },
    isOpen,
  );
}

function characterForms(node) {
  const who = [node.name];
  return section("correctCharacter", undefined, () =>
    html(
      "div",
      { class: "forms" },
      editForm(
        "rename",
        () => [textField("name", node.name), genderField(node.gender)],
        form => ({ action: "rename", who, name: form.get("name"), gender: form.get("gender") }),
      ),
      editForm(
        "merge",
        () => field("sameAs", characterSelect("other", null, node)),
        form => ({ action: "merge", who: [node.name, form.get("other")] }),
      ),
      splitForm(node),
      relateForm(node),
      html("div", { class: "tools" }, changeButton("remove", { action: "remove", who })),
    ),
  );
}

function splitForm(node) {
  const chapterField = (key, chosen) =>
    field(key, Object.assign(html("select", { name: key }, chapterOptions()), { value: chosen }));
  const fields = () => [
    remark(say("splitNote")),
    node.forms
      .filter(([, count]) => count)
      .map(([form, count]) => choice("forms", form, `${form} (${count})`)),
    chapters.length > 1 && [
      chapterField("fromChapter", 0),
      chapterField("toChapter", chapters.length - 1),
    ],
    textField("name"),
    genderField(""),
  ];
  return editForm("splitOff", fields, form => {
    const stretch = [Number(form.get("fromChapter")), Number(form.get("toChapter"))];
    const isWhole = stretch[0] === 0 && stretch[1] === chapters.length - 1;
    return {
      action: "split",
      who: [node.name],
      forms: form.getAll("forms"),
      name: form.get("name"),
      gender: form.get("gender"),
      chapters: isWhole ? null : stretch,
    };
  });
}

function addCharacterForm() {
  return editForm(
    "add",
    () => [textField("name"), textField("formsInText"), genderField("")],
    form => ({
      action: "add",
      name: form.get("name"),
      gender: form.get("gender"),
      forms: form
        .get("formsInText")
        .split(/[,|]/)
        .map(each => each.trim())
        .filter(Boolean),
    }),
  );
}

function edgeForms(edge) {
  const about = { who: endsOf(edge).map(node => node.name), label: edge.label };
  return [
    html("div", { class: "tools" }, verdictButtons(edge)),
    editForm(
      "relabel",
      () => relationFields(() => about.who, edge.label).fields,
      form => ({
        action: "relabel",
        ...about,
        new_label: form.get("label"),
        turned: Boolean(form.get("turned")),
      }),
    ),
  ];
}

function verdictButtons(edge) {
  const about = { who: endsOf(edge).map(node => node.name), label: edge.label };
  return [
    !(edge.verdict && edge.accepted) && changeButton("confirm", { action: "confirm", ...about }),
    edge.verdict !== "rejected" && changeButton("reject", { action: "reject", ...about }),
  ];
}

/** Buttons of one `row` share their key from doubt to doubt, so that the focus stays there. */
const changeButton = (key, change, row = "") =>
  html(
    "button",
    { "data-key": `${key} ${row}`, "data-action": key, onclick: () => sendChange(change) },
    say(key),
  );
