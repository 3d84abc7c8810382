// A table that a click on a column's head sorts.

/**
 * A column has a `key` for its name, a `value` to sort by, and a `cell` or a number's `format`.
 * `order` is {column, descending}, and keeps the reader's choice.
 */
function sortableTable(columns, rows, order) {
  const table = html("table", {});

  function sortBy(column) {
    order.descending = order.column === column.key ? !order.descending : column !== columns[0];
    order.column = column.key;
    show();
    table.querySelector("[aria-sort] button").focus();
  }

  function head(column) {
    const sorted = order.column === column.key && (order.descending ? "descending" : "ascending");
    return html(
      "th",
      { class: column.format && "number", "aria-sort": sorted },
      html("button", { class: "link", onclick: () => sortBy(column) }, say(column.key)),
    );
  }

  function cell(column, row) {
    if (column.cell) return html("td", {}, column.cell(row));
    const value = column.value(row);
    return html("td", { class: "number" }, value !== undefined && column.format(value));
  }

  function show() {
    const { value } = columns.find(column => column.key === order.column);
    const compare = (a = -1, b = -1) => (typeof a === "string" ? a.localeCompare(b, "de") : a - b);
    const sorted = [...rows].sort(
      (a, b) => compare(value(a), value(b)) * (order.descending ? -1 : 1),
    );
    refill(
      table,
      html("thead", {}, html("tr", {}, columns.map(head))),
      html(
        "tbody",
        {},
        sorted.map(row =>
          html(
            "tr",
            {},
            columns.map(column => cell(column, row)),
          ),
        ),
      ),
    );
  }

  show();
  return table;
}
