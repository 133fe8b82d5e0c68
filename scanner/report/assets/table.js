// The table. It sorts and filters all the hits, and makes elements for one page of them.

const PAGE_SIZE = 50;

const byId = (id) => document.getElementById(id);
const compareText = new Intl.Collator("en", { numeric: true }).compare;
const totalReads = (hit) => (hit.reads ? sum(hit.reads.counts) : 0);

async function unpack(id) {
  const text = atob(byId(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

async function loadHits() {
  const hits = await (await unpack("packed-hits")).json();
  const steps = new Int16Array(await (await unpack("packed-steps")).arrayBuffer());
  let offset = 0;
  for (const hit of hits) {
    hit.steps = steps.subarray(offset, (offset += 2 * hit.structure.length));
    hit.names = [hit.id, hit.seqid, hit.family ?? ""].join("\n").toLowerCase();
  }
  return hits;
}

function numberColumn(title, value, format, firstDirection = 1) {
  const compare = (a, b) => value(a) - value(b);
  return { title, style: "number", cell: (hit) => format(value(hit)), compare, firstDirection };
}

const fixed = (decimals) => (value) => value.toFixed(decimals);

const COLUMNS = [
  numberColumn("Rank", (hit) => hit.rank, count),
  {
    title: "Name",
    style: "name",
    cell: (hit) => html("button", { type: "button", "aria-expanded": false }, hit.id),
    compare: (a, b) => compareText(a.id, b.id),
  },
  {
    title: "Position",
    style: "name",
    cell: (hit) => `${hit.seqid}:${hit.start}-${hit.end}\u00a0(${hit.strand})`,
    compare: (a, b) => a.sequenceIndex - b.sequenceIndex || a.start - b.start,
  },
  numberColumn("Score", (hit) => hit.score, fixed(4), -1),
  {
    title: "Family",
    cell: (hit) => (hit.family ? html("span", { class: "badge" }, hit.family) : ""),
    compare: (a, b) => !a.family - !b.family || compareText(a.family ?? "", b.family ?? ""),
  },
  { title: "Hairpin", cell: (hit) => drawHairpin(hit, { large: false }) },
  {
    title: "Guide",
    cell: (hit) => mature(hit, hit.guide),
    compare: (a, b) => compareText(a.seed, b.seed),
  },
  numberColumn("Length", (hit) => hit.sequence.length, count),
  numberColumn("MFE", (hit) => hit.mfe, fixed(1)),
  numberColumn("Copies", (hit) => hit.copies, fixed(1)),
];

const READS_COLUMN = {
  ...numberColumn("Reads", totalReads, count, -1),
  cell: (hit) => (hit.reads?.supported ? "\u2713 " : "") + count(totalReads(hit)),
};

// A query is a region, part of a name or family, or bases.
function searchFor(query) {
  const text = query.toLowerCase();
  const bases = query.toUpperCase().replaceAll("T", "U");
  const region = query.match(/^(.+):([\d,]+)(?:-([\d,]+))?(?:\s\([+-]\))?$/);
  const [start, end] = [region?.[2], region?.[3] ?? region?.[2]].map((digits) =>
    Number(digits?.replaceAll(",", "")),
  );
  return (hit) =>
    hit.names.includes(text) ||
    hit.sequence.includes(bases) ||
    (hit.seqid === region?.[1] && hit.start <= end && start <= hit.end);
}

function filterFrom(fields) {
  const matches = searchFor(fields.text.value.trim());
  // An empty field reads as NaN, which no comparison with it passes.
  const [minScore, maxMfe] = [fields.score.valueAsNumber, fields.mfe.valueAsNumber];
  const [family, needsReads] = [fields.family.value, fields.supported.checked];
  const inFamily = (hit) =>
    family === "any" || family === (hit.family ? "known" : "none") || family === `=${hit.family}`;
  return (hit) =>
    !(hit.score < minScore || hit.mfe > maxMfe) &&
    (!needsReads || hit.reads?.supported) &&
    inFamily(hit) &&
    matches(hit);
}

class HitTable {
  constructor(hits) {
    this.hits = hits;
    this.columns = hits.some((hit) => hit.reads) ? [...COLUMNS, READS_COLUMN] : COLUMNS;
    this.opened = new Set(hits.slice(0, 1));
    this.form = byId("filters");
    this.chips = document.querySelectorAll("#found button");
    this.headers = this.columns.map((column) => this.header(column));
    byId("hits").tHead.append(html("tr", {}, ...this.headers));
    this.listen();
    this.sortBy(this.columns[0]);
  }

  listen() {
    this.form.oninput = () => this.filter();
    this.form.onsubmit = (event) => event.preventDefault();
    this.form.onreset = () => setTimeout(() => this.filter()); // The fields clear after the event.
    byId("previous").onclick = () => this.turnTo(this.page - 1);
    byId("next").onclick = () => this.turnTo(this.page + 1);
    byId("page").onchange = (event) => this.turnTo(Math.round(event.target.value));
    for (const chip of this.chips) {
      chip.onclick = () => {
        const choice = this.form.elements.family;
        choice.value = choice.value === `=${chip.value}` ? "any" : `=${chip.value}`;
        this.filter();
      };
    }
  }

  header(column) {
    const title = column.compare ? html("button", { type: "button" }, column.title) : column.title;
    const cell = html("th", { class: column.style ?? "", scope: "col" }, title);
    if (column.compare) cell.onclick = () => this.sortBy(column);
    return cell;
  }

  sortBy(column) {
    this.direction = column === this.sorted ? -this.direction : (column.firstDirection ?? 1);
    this.sorted = column;
    this.hits.sort((a, b) => this.direction * column.compare(a, b) || a.rank - b.rank);
    this.headers.forEach((cell) => cell.removeAttribute("aria-sort"));
    const order = this.direction > 0 ? "ascending" : "descending";
    this.headers[this.columns.indexOf(column)].setAttribute("aria-sort", order);
    this.filter();
  }

  filter() {
    const fields = this.form.elements;
    for (const chip of this.chips) {
      chip.setAttribute("aria-pressed", fields.family.value === `=${chip.value}`);
    }
    this.matching = this.hits.filter(filterFrom(fields));
    this.show(1);
  }

  turnTo(page) {
    this.show(page);
    byId("candidates").scrollIntoView();
  }

  show(page) {
    const pages = Math.max(Math.ceil(this.matching.length / PAGE_SIZE), 1);
    this.page = Math.min(Math.max(page, 1), pages);
    const first = (this.page - 1) * PAGE_SIZE;
    const shown = this.matching.slice(first, first + PAGE_SIZE);
    byId("hits").tBodies[0].replaceChildren();
    shown.forEach((hit) => this.addRow(hit));
    byId("status").textContent = this.status(first, shown.length);
    Object.assign(byId("page"), { value: this.page, max: pages });
    byId("pages").textContent = count(pages);
    byId("previous").disabled = this.page === 1;
    byId("next").disabled = this.page === pages;
  }

  status(first, shown) {
    const [matching, all] = [this.matching.length, this.hits.length];
    if (!all) return "There are no hits in this file.";
    if (!matching) return `No match among ${count(all)}.`;
    const range = `${count(first + 1)} to ${count(first + shown)} of ${count(matching)}`;
    return matching < all ? `${range}, filtered from ${count(all)}` : range;
  }

  addRow(hit) {
    const cells = this.columns.map(({ style, cell }) => html("td", { class: style ?? "" }, cell(hit)));
    const row = html("tr", { class: "hit" }, ...cells);
    const detail = html("tr", { class: "detail" });
    const setOpen = (open) => {
      row.querySelector("button").setAttribute("aria-expanded", open);
      if (open) {
        this.opened.add(hit);
        detail.replaceChildren(html("td", { colspan: cells.length }, ...describe(hit)));
        row.after(detail);
      } else {
        this.opened.delete(hit);
        detail.remove();
      }
    };
    row.onclick = () => {
      // Dragging over a position to copy it ends in a click too.
      if (!row.contains(getSelection().anchorNode) || getSelection().isCollapsed) {
        setOpen(!this.opened.has(hit));
      }
    };
    byId("hits").tBodies[0].append(row);
    setOpen(this.opened.has(hit));
  }
}

byId("status").textContent = "Loading\u2026";
try {
  new HitTable(await loadHits());
} catch (error) {
  byId("status").textContent = `This browser could not show the hits: ${error.message}`;
  throw error;
}
