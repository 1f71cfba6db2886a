// A sortable table that builds its rows only as they are scrolled to.
//
// A column has a `label`, and a `key` of the row or a `value(row)` to sort by. It may have a
// `format(value)` or a `cell(row)` to show, and a `style`; the style `number` sorts largest first.

const ROWS_AT_ONCE = 40;
// The most rows that are built unasked, to print them or to reach a marked one.
const MOST_ROWS_BUILT = 500;
const NATURAL_ORDER = new Intl.Collator("en", { numeric: true });

const valueIn = (column, row) => (column.value ? column.value(row) : row[column.key]);

class Table {
  constructor(id, { meanings, onChoose, empty }) {
    Object.assign(this, { meanings, onChoose, empty, scroller: byId(id), rows: [] });
    this.counter = byId(`${id}-count`);
    this.lines = new Map();
    this.scroller.addEventListener("scroll", () => {
      const { scrollTop, clientHeight, scrollHeight } = this.scroller;
      if (scrollTop + 2 * clientHeight > scrollHeight) this.extend(ROWS_AT_ONCE);
    });
    addEventListener("beforeprint", () => this.extend(MOST_ROWS_BUILT));
  }

  /** Show some of `all`. Columns that are empty in all of them are left out. */
  show(columns, rows, all = rows) {
    const filled = (column) => !column.key || all.some((row) => row[column.key] != null);
    this.columns = columns.filter((column) => !all.length || filled(column));
    this.given = rows;
    this.counter.textContent =
      whole(rows.length) + (rows.length < all.length ? ` of ${whole(all.length)}` : "");
    this.render();
  }

  /** Highlight a row, and bring it into view within the table. */
  mark(row) {
    this.lines.get(this.current)?.removeAttribute("aria-current");
    this.current = row;
    const lacking = this.rows.indexOf(row) + 1 - this.lines.size;
    if (lacking <= MOST_ROWS_BUILT) this.extend(lacking);
    const line = this.lines.get(row);
    if (!line) return;
    line.setAttribute("aria-current", "true");
    const { scrollTop, clientHeight } = this.scroller;
    const lowest = line.offsetTop + line.offsetHeight - clientHeight;
    this.scroller.scrollTop = clamp(scrollTop, lowest, line.offsetTop - this.body.offsetTop);
  }

  render() {
    this.rows = this.sorted();
    this.lines.clear();
    this.body = element("tbody");
    const head = element(
      "thead",
      {},
      element("tr", {}, ...this.columns.map((c) => this.header(c))),
    );
    this.scroller.replaceChildren(
      this.rows.length
        ? element("table", {}, head, this.body)
        : element("div", { className: "empty" }, this.empty),
    );
    this.scroller.scrollTop = 0;
    this.extend(ROWS_AT_ONCE);
  }

  sorted() {
    const column = this.columns.find(({ label }) => label === this.order?.label);
    if (!column) return this.given;
    const compare = (a, b) => (typeof a === "string" ? NATURAL_ORDER.compare(a, b) : a - b);
    return this.given
      .map((row) => [valueIn(column, row), row])
      .sort(([a], [b]) =>
        a == null || b == null ? (a == null) - (b == null) : this.order.sign * compare(a, b),
      )
      .map(([, row]) => row);
  }

  header(column) {
    const { label, key, style = "" } = column;
    const sign = this.order?.label === label ? this.order.sign : 0;
    const onclick = () => {
      this.order = { label, sign: -sign || (style === "number" ? -1 : 1) };
      this.render();
      this.scroller.querySelector("[aria-sort] button").focus({ preventScroll: true });
    };
    const button = element("button", { onclick, title: this.meanings[key] ?? "" }, label);
    const cell = element("th", { className: style, scope: "col" }, button);
    if (sign) cell.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    return cell;
  }

  extend(count) {
    for (const row of this.rows.slice(this.lines.size, this.lines.size + Math.max(count, 0))) {
      const line = element("tr", {}, ...this.columns.map((column) => this.cell(column, row)));
      if (row === this.current) line.setAttribute("aria-current", "true");
      if (this.onChoose) {
        line.tabIndex = 0;
        line.onclick = () => this.onChoose(row);
        line.onkeydown = (event) => event.key === "Enter" && event.target === line && line.click();
      }
      this.lines.set(row, line);
      this.body.append(line);
    }
  }

  cell(column, row) {
    const { cell, format = orBlank(String), style = "" } = column;
    const content = cell ? cell(row) : format(valueIn(column, row));
    return element("td", { className: style, title: style === "name" ? content : "" }, content);
  }
}

/** A test of whether any of some texts holds what the reader typed. */
function textFilter(typed) {
  const wanted = typed.trim().toLowerCase();
  return (...texts) => !wanted || texts.some((text) => text?.toLowerCase().includes(wanted));
}

const numberColumn = (label, key, format) => ({ label, key, format, style: "number" });
const placeColumn = { label: "Position", value: (row) => row.left, cell: regionText };
const sizeColumn = { label: "Size", value: lengthOf, format: lengthText, style: "number" };
