// The table's elements, for one page of hits.

const cellAttributes = ({ key, style = "", title }) => ({
  class: `${key} ${style}`,
  "data-title": title,
});

class HitTable {
  // `onSort` is called with a column, and `onToggle` with a hit.
  constructor(scan, { onSort, onToggle }) {
    Object.assign(this, { scan, onSort, onToggle });
    this.columns = COLUMNS.filter(({ needs }) => !needs || scan.hits.some(needs));
    this.headers = this.columns.map((column) => this.header(column));
    this.rows = new Map();
    byId("hits").tHead.append(html("tr", {}, ...this.headers));
  }

  header(column) {
    const { title, hint = "", compare } = column;
    const onclick = () => this.onSort(column);
    const label = compare ? button(title, { onclick }) : html("span", {}, title);
    return html("th", { ...cellAttributes(column), scope: "col", title: hint }, label);
  }

  markOrder({ column, direction }) {
    this.headers.forEach((cell) => cell.removeAttribute("aria-sort"));
    const order = direction > 0 ? "ascending" : "descending";
    this.headers[this.columns.indexOf(column)].setAttribute("aria-sort", order);
  }

  // A heading goes before each run of hits that match less closely.
  list(hits, closeness) {
    this.rows = new Map(hits.map((hit) => [hit, this.row(hit)]));
    const rows = hits.flatMap((hit, i) => {
      if (closeness(hit) === (i ? closeness(hits[i - 1]) : EXACT)) return [this.rows.get(hit)];
      return [this.wideRow("closeness", CLOSENESS[closeness(hit)]), this.rows.get(hit)];
    });
    byId("hits").tBodies[0].replaceChildren(...rows);
  }

  row(hit) {
    const cells = this.columns.map((x) => html("td", cellAttributes(x), ...x.cell(hit)));
    const row = html("tr", { class: hit.passes ? "hit" : "hit below" }, ...cells);
    onRowClick(row, () => this.onToggle(hit));
    return row;
  }

  wideRow(style, ...content) {
    const cell = html("td", { colspan: this.columns.length }, html("div", {}, ...content));
    return html("tr", { class: style }, cell);
  }

  // Rows that stay as they are keep their elements, and so the focus and any selected text.
  open(ids) {
    for (const [hit, row] of this.rows) {
      const [wanted, detail] = [ids.includes(hit.id), row.nextSibling?.closest(".detail")];
      row.querySelector("button").setAttribute("aria-expanded", wanted);
      if (!wanted) detail?.remove();
      else if (!detail) {
        row.after(this.wideRow("detail", ...describe(hit, this.scan)));
        const box = row.nextSibling.querySelector(".drawing");
        box.draw(box.clientWidth);
      }
    }
  }
}
