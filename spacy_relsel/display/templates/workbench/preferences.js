// The page's language and theme: the browser's, until the reader picks others.
const preferences = {
  language: recall("language") ?? (navigator.language.startsWith("de") ? "de" : "en"),
  theme: recall("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"),
};

// A browser may refuse storage to a local file. The choice then lasts as long as the page.
function recall(name) {
  try {
    return localStorage.getItem(`relsel-${name}`);
  } catch {
    return null;
  }
}

function prefer(name, value) {
  preferences[name] = value;
  try {
    localStorage.setItem(`relsel-${name}`, value);
  } catch {
    /* see above */
  }
}

/** The words for a key, with each {name} filled in. "one|many" goes by the value `n`. */
function say(key, values = {}) {
  const [english, german] = WORDS[key];
  const forms = (preferences.language === "de" ? german : english).split("|");
  const words = values.n === 1 ? forms[0] : forms.at(-1);
  return words.replace(/\{(\w+)\}/g, (_, name) => (name === "n" ? number(values.n) : values[name]));
}

const formats = new Map();

function formatter(style, options) {
  return value => {
    const key = `${style} ${preferences.language}`;
    if (!formats.has(key)) formats.set(key, new Intl.NumberFormat(preferences.language, options));
    return formats.get(key).format(value);
  };
}

const number = formatter("number", {});
const percent = formatter("percent", { style: "percent" });
const decimal = formatter("decimal", { minimumFractionDigits: 3, maximumFractionDigits: 3 });

/** Wires the two buttons, and calls `show` now and after each change of language. */
function startPreferences(show) {
  const root = document.documentElement;
  function translate() {
    root.lang = preferences.language;
    for (const each of document.querySelectorAll("[data-say]"))
      each.textContent = say(each.dataset.say);
    for (const each of document.querySelectorAll("[data-label]")) {
      const words = say(each.dataset.label);
      const isCanvas = each instanceof SVGElement;
      fill(each, {
        "aria-label": words,
        title: !isCanvas && words,
        placeholder: each.type === "search" && words,
      });
    }
    show();
  }
  $("language").onclick = () => {
    prefer("language", preferences.language === "de" ? "en" : "de");
    translate();
  };
  $("theme").onclick = () => {
    prefer("theme", preferences.theme === "dark" ? "light" : "dark");
    root.dataset.theme = preferences.theme;
  };
  root.dataset.theme = preferences.theme;
  translate();
}
