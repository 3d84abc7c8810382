// The books of a collection, side by side.
const TYPES = ["family", "love", "professional", "social"];
const GENDERS = ["female", "male", "group", "unknown_gender"];
const order = { column: "book", descending: false };

function bookCell(book) {
  const name = book.title ?? book.book;
  const address = `${book.folder}/report.html`;
  return [
    book.title === undefined ? name : html("a", { href: address, lang: "de" }, name),
    html("div", { class: "muted" }, book.author ?? ""),
    book.error && html("div", { class: "problem" }, book.error),
  ];
}

function sharesColumn(key, parts) {
  const bar = book =>
    html(
      "div",
      { class: "shares" },
      parts
        .filter(part => book[`${part}_share`])
        .map(part => {
          const share = book[`${part}_share`];
          return html("span", {
            class: part,
            style: `flex: ${share}`,
            title: `${say(part)}: ${percent(share)}`,
          });
        }),
    );
  return { key, value: book => book[`${parts[0]}_share`], cell: bar };
}

function showBooks() {
  const figure = (key, format = number) => ({ key, value: book => book[key], format });
  const columns = [
    { key: "book", value: book => book.title ?? book.book, cell: bookCell },
    figure("words"),
    figure("chapters"),
    figure("size"),
    figure("ties"),
    figure("density", decimal),
    figure("clustering", decimal),
    figure("edges"),
    sharesColumn("relationShares", TYPES),
    sharesColumn("genderShares", GENDERS),
    figure("female_share", percent),
  ];
  document.title = say("collection");
  $("keys").replaceChildren(
    ...[...TYPES, ...GENDERS.slice(0, 3)].map(part =>
      html("span", { class: `key ${part}` }, say(part)),
    ),
  );
  $("books").replaceChildren(sortableTable(columns, BOOKS, order));
}

startPreferences(showBooks);
