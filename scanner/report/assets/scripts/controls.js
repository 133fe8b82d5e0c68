// The page at work. A control changes the address, and the page then shows what the address says.

const PAGE_SIZE = 50;

class Report {
  constructor(scan) {
    this.scan = scan;
    this.form = byId("filters");
    this.fields = [...this.form.elements].filter((field) => field.name);
    this.chips = document.querySelectorAll("#families button");
    this.table = new HitTable(scan, {
      onSort: (column) => this.sortBy(column),
      onToggle: (hit) => this.toggle(hit),
    });
    this.listen();
    this.follow();
  }

  listen() {
    onAddress(() => this.follow());
    this.form.onsubmit = (event) => event.preventDefault();
    this.form.oninput = ({ target }) => {
      const value = target.type === "checkbox" ? target.checked && "yes" : target.value;
      const typed = ["search", "number"].includes(target.type) ? target.name : null;
      this.change({ [target.name]: value }, typed);
    };
    this.form.onreset = () => this.change(Object.fromEntries(this.fields.map((x) => [x.name, ""])));
    byId("previous").onclick = () => this.turnTo(this.page - 1);
    byId("next").onclick = () => this.turnTo(this.page + 1);
    byId("page").onchange = (event) => this.turnTo(Math.round(event.target.value));
    for (const chip of this.chips) {
      chip.onclick = () => {
        this.change({ family: readAddress().get("family") !== chip.value && chip.value });
        this.fillForm();
      };
    }
    for (const choice of byId("export").querySelectorAll("button")) {
      choice.onclick = () => saveHits(this.selection.hits, choice.value, this.scan);
    }
  }

  // Any change but the opening of a hit goes to the first page, and closes the hits.
  change(values, typed) {
    const view = readAddress();
    for (const [name, value] of Object.entries({ page: "", hit: "", ...values })) {
      if (value) view.set(name, value);
      else view.delete(name);
    }
    this.go(view, typed);
  }

  // The bare address opens the best hit, so a view with nothing to say says that none is open.
  go(view, typed) {
    writeAddress(`${view}` || "hit=", typed);
    this.show();
  }

  sortBy(column) {
    const now = orderOf(readAddress(), this.table.columns);
    const descending = column === now.column ? now.direction > 0 : column.descending;
    this.change({ sort: (descending ? "-" : "") + column.key });
  }

  turnTo(page) {
    this.change({ page: page > 1 && page });
    byId("candidates").scrollIntoView();
  }

  toggle(hit) {
    const view = readAddress();
    const others = this.opened.filter((id) => id !== hit.id);
    view.delete("hit");
    if (this.page > 1) view.set("page", this.page);
    for (const id of this.opened.includes(hit.id) ? others : [...others, hit.id]) {
      view.append("hit", id);
    }
    this.go(view);
  }

  // The address came from outside: a link, Back or Forward.
  follow() {
    this.fillForm();
    this.show();
    const last = readAddress().getAll("hit").at(-1);
    const [, row] = [...this.table.rows].find(([hit]) => hit.id === last) ?? [];
    row?.scrollIntoView();
  }

  fillForm() {
    const view = readAddress();
    for (const field of this.fields) {
      if (field.type === "checkbox") field.checked = view.has(field.name);
      else field.value = view.get(field.name) ?? "";
    }
  }

  show() {
    const view = readAddress();
    const asked = view.getAll("hit").filter(Boolean);
    const page = parseInt(view.get("page")) || 1;
    const bare = !`${view}`;
    ["hit", "page"].forEach((name) => view.delete(name));
    if (`${view}` !== this.selected) this.selectFor(view);

    const { hits } = this.selection;
    const at = asked.length ? hits.findIndex((hit) => asked.includes(hit.id)) : -1;
    this.showPage(at < 0 ? page : Math.floor(at / PAGE_SIZE) + 1);
    const shown = [...this.table.rows.keys()].map((hit) => hit.id);
    this.opened = bare ? shown.slice(0, 1) : asked.filter((id) => shown.includes(id));
    this.table.open(this.opened);
    byId("notice").textContent = asked.length && at < 0 ? `${asked[0]} is not in this list.` : "";
  }

  selectFor(view) {
    [this.selected, this.page] = [`${view}`, null];
    this.selection = select(view, this.scan, this.table.columns);
    this.table.markOrder(orderOf(view, this.table.columns));
    for (const chip of this.chips) {
      chip.setAttribute("aria-pressed", view.get("family") === chip.value);
    }
    const size = this.selection.hits.length;
    byId("export").disabled = !size;
    byId("exported").textContent = `Save ${count(size)} ${size === 1 ? "hit" : "hits"} as`;
    const filters = this.fields.filter(({ name }) => view.get(name));
    byId("printed-filters").textContent = filters
      .map(({ name, ariaLabel }) => `${ariaLabel}: ${view.get(name)}`)
      .join("; ");
  }

  showPage(wanted) {
    const { hits, closeness } = this.selection;
    const pages = Math.max(Math.ceil(hits.length / PAGE_SIZE), 1);
    const page = Math.min(Math.max(wanted, 1), pages);
    Object.assign(byId("page"), { value: page, max: pages });
    if (page === this.page) return;
    this.page = page;
    const first = (page - 1) * PAGE_SIZE;
    const shown = hits.slice(first, first + PAGE_SIZE);
    this.table.list(shown, closeness);
    byId("status").textContent = this.status(first, shown.length);
    byId("pages").textContent = count(pages);
    byId("previous").disabled = page === 1;
    byId("next").disabled = page === pages;
  }

  status(first, shown) {
    const [matching, all] = [this.selection.hits.length, this.scan.hits.length];
    if (!all) return "There are no hits in this file.";
    if (!matching) return `No match among ${count(all)}.`;
    const range = `${count(first + 1)} to ${count(first + shown)} of ${count(matching)}`;
    return matching < all ? `${range}, filtered from ${count(all)}` : range;
  }
}

byId("status").textContent = "Loading\u2026";
try {
  new Report(await loadScan());
} catch (error) {
  byId("status").textContent = `This browser could not show the hits: ${error.message}`;
  throw error;
}
