// The table's columns. `key` names one in the address, and `needs` says which scans have it.

const compareText = new Intl.Collator("en", { numeric: true }).compare;
const fixed = (decimals) => (value) => value.toFixed(decimals);
const selectable = (content, style = "") => html("span", { class: `text ${style}` }, content);
const aside = (content) => (content ? html("small", {}, selectable(content)) : "");

function numberColumn(key, title, value, format, more) {
  const compare = (a, b) => value(a) - value(b);
  const cell = (hit) => [selectable(format(value(hit)))];
  return { key, title, style: "number", cell, compare, ...more };
}

// Hits without the value come last.
function byText(key) {
  return (a, b) => !a[key] - !b[key] || compareText(a[key], b[key]);
}

const COLUMNS = [
  numberColumn("rank", "Rank", (hit) => hit.rank, count),
  {
    key: "name",
    title: "Name",
    cell: (hit) => [button(hit.label, { "aria-expanded": false }), aside(hit.name && hit.id)],
    compare: byText("label"),
  },
  {
    key: "position",
    title: "Position",
    cell: (hit) => {
      const bases = html("span", { class: "bases" }, `${hit.start}-${hit.end} (${hit.strand})`);
      return [html("span", { class: "text" }, `${hit.seqid}:`, html("wbr"), bases)];
    },
    compare: (a, b) => a.sequenceIndex - b.sequenceIndex || a.start - b.start,
  },
  numberColumn("score", "Score", (hit) => hit.score, fixed(4), {
    hint: "The chance that the hit is a gene",
    descending: true,
    cell: (hit) => [selectable(hit.score.toFixed(4)), aside(!hit.passes && "below cut-off")],
  }),
  {
    key: "family",
    title: "Family",
    cell: (hit) => (hit.family ? [selectable(hit.family, "badge")] : []),
    compare: byText("family"),
  },
  {
    key: "known",
    title: "Known as",
    hint: "The known gene at this locus, or else the closest known mature sequence",
    needs: (hit) => hit.known || hit.nearest,
    cell: ({ known, nearest }) => [known ? selectable(known) : aside(nearest && `near ${nearest}`)],
    compare: (a, b) => byText("known")(a, b) || byText("nearest")(a, b),
  },
  {
    key: "context",
    title: "Context",
    hint: "Where it lies among the annotated genes, and its host",
    needs: (hit) => hit.context,
    cell: (hit) => {
      const words = hit.context.split(/(?<=:)/).flatMap((word) => [word, html("wbr")]);
      return hit.context ? [html("span", { class: "text" }, ...words), aside(hit.hostGene)] : [];
    },
    compare: (a, b) => byText("context")(a, b) || byText("hostGene")(a, b),
  },
  { key: "hairpin", title: "Hairpin", cell: (hit) => [drawOutline(hit)] },
  {
    key: "guide",
    title: "Guide",
    hint: "The likelier mature miRNA. It sorts by seed",
    cell: (hit) => [selectable(armText(hit, hit.guide))],
    compare: (a, b) => compareText(a.cell("seed"), b.cell("seed")),
  },
  numberColumn("length", "Length", (hit) => hit.sequence.length, count),
  numberColumn("mfe", "MFE", (hit) => hit.mfe, fixed(1), { hint: "Free energy, in kcal/mol" }),
  numberColumn("copies", "Copies", (hit) => hit.copies, fixed(1), { hint: "Copies in the genome" }),
  numberColumn("reads", "Reads", (hit) => hit.readCount, count, {
    hint: "Reads on both arms. A tick marks a supported hit",
    needs: (hit) => hit.cell("supported"),
    descending: true,
    cell: (hit) => [
      selectable((hit.supported ? "\u2713\u00a0" : "") + count(hit.readCount)),
      aside(hit.reads?.loci > 1 && `${count(hit.reads.loci)} loci`),
    ],
  }),
];
