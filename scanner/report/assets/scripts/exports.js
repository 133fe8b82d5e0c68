// What a reader takes away: hits in mirscan's formats, a drawing, and text for the clipboard.

const COPIED = 1500; // ms for which a button says so
const DERIVED = "mature_name"; // travels with the columns, but is none of TSV's

const asDna = (bases) => bases.replaceAll("U", "T");
const oneWord = (name) => name.trim().replace(/\s+/g, "_");

// A spreadsheet would run a name that starts like a formula.
const textCell = (text) => (/^\s*[=+@-]/.test(text) ? `'${text}` : text);
const quoted = (cell) => (/["\t\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);

function tsvLines(hits, scan) {
  const columns = scan.columns.filter((column) => column !== DERIVED);
  const readers = columns.map((column) => {
    const arm = SIDES.findIndex((side) => column === `mature_${side}`);
    if (arm >= 0) return (hit) => asDna(hit.mature(arm));
    if (scan.textColumns.includes(column)) return (hit) => quoted(textCell(hit.cell(column)));
    return (hit) => hit.cell(column);
  });
  return [columns, ...hits.map((hit) => readers.map((read) => read(hit)))].map((x) => x.join("\t"));
}

// BED has no circles, so a hit across the origin is a row on each side of it.
function bedLines(hit, { circles }) {
  const [first, last] = hit.arms[hit.guide];
  const guide =
    hit.strand === "+"
      ? [hit.start - 1 + first, hit.start - 1 + last]
      : [hit.end - last, hit.end - first];
  const length = circles.get(hit.seqid) ?? Infinity;
  return (hit.end > length ? [0, length] : [0]).map((shift) => {
    const onSequence = (at) => Math.min(Math.max(at - shift, 0), length);
    const [start, end, ...thick] = [hit.start - 1, hit.end, ...guide].map(onSequence);
    const score = roundHalfEven(1000 * hit.score);
    return [hit.seqid, start, end, oneWord(hit.label), score, hit.strand, ...thick].join("\t");
  });
}

function roundHalfEven(value) {
  return value % 1 === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
}

function matureLines(hit) {
  const stem = oneWord(hit.cell(DERIVED) || `${hit.id}-`);
  return SIDES.map((side, arm) => `>${stem}${side}\n${asDna(hit.mature(arm))}`);
}

// The lines of each format, by the ending of its file's name.
const EXPORTS = {
  tsv: tsvLines,
  bed: (hits, scan) => hits.flatMap((hit) => bedLines(hit, scan)),
  "hairpins.fa": (hits) => hits.map((hit) => `>${oneWord(hit.label)}\n${hit.cell("sequence")}`),
  "mature.fa": (hits) => hits.flatMap(matureLines),
};

function save(name, text, type) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function saveHits(hits, ending, scan) {
  const stem = scan.title.replace(/(\.gff3?)?(\.(gz|bgz|bz2|xz|zst))?$/i, "");
  const text = `${EXPORTS[ending](hits, scan).join("\n")}\n`;
  save(`${stem}.${ending}`, text, "application/octet-stream");
}

function saveDrawing(hit) {
  const text = new XMLSerializer().serializeToString(drawHairpin(hit));
  save(`${oneWord(hit.label)}.svg`, text, "image/svg+xml");
}

// navigator.clipboard is absent from a page that a lab serves over plain HTTP.
function copyText(text) {
  const focused = document.activeElement;
  const field = html("textarea", { class: "offstage", readonly: "" }, text);
  document.body.append(field);
  field.select();
  const copied = document.execCommand("copy");
  field.remove();
  focused?.focus({ preventScroll: true });
  return copied;
}

function copyButton(caption, text, label = caption) {
  const onclick = ({ target }) => {
    target.style.minWidth = `${target.offsetWidth}px`;
    target.textContent = copyText(text) ? "Copied" : "Not copied";
    setTimeout(() => (target.textContent = caption), COPIED);
  };
  return button(caption, { "aria-label": label, onclick });
}
