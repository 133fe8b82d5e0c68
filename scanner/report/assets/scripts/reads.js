// A hit's reads: where they lie along the hairpin, and how many each library has.

const OVERHANG = 50; // bases drawn beyond either end of the hairpin, at most

// The depth of the stacks at each base from `first` up to `last`.
function depths(stacks, first, last) {
  const depth = Array(last - first).fill(0);
  for (const [start, end, reads] of stacks) {
    for (let at = start; at < end; at++) depth[at - first] += reads;
  }
  return depth;
}

// The arm that holds most of a span, or -1.
function armUnder(hit, [start, end]) {
  return hit.arms.findIndex(([a, b]) => 2 * (Math.min(b, end) - Math.max(a, start)) > end - start);
}

function drawStacks(hit) {
  const length = hit.sequence.length;
  const near = (at) => Math.min(Math.max(at, -OVERHANG), length + OVERHANG);
  const stacks = hit.reads.stacks
    .map(([start, end, reads]) => [near(start), near(Math.max(start, end)), reads])
    .sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const first = Math.min(0, ...stacks.map(([start]) => start));
  const last = Math.max(length, ...stacks.map(([, end]) => end));
  const depth = depths(stacks, first, last);
  const [deepest, commonest] = [Math.max(...depth, 1), Math.max(...stacks.map((x) => x[2]), 1)];

  const track = (...shapes) =>
    svg(
      "svg",
      { viewBox: `${first} 0 ${last - first} 1`, preserveAspectRatio: "none", "aria-hidden": true },
      ...hit.arms.map((span, arm) => block(span, 1, `lane arm${arm}`)),
      ...shapes,
    );
  const block = ([start, end], height, style, y = (1 - height) / 2) =>
    svg("rect", { class: style, x: start, width: end - start, y, height });
  const line = (style, drawing, ...texts) =>
    html("div", { class: style }, drawing, ...texts.map((text) => html("span", {}, text)));

  const profile = depth.map((reads, i) => `V${1 - reads / deepest}H${first + i + 1}`).join("");
  const hairpin = [
    block([0, length], 0.15, "span"),
    ...hit.arms.map((span, arm) => block(span, 0.6, `span arm${arm}`)),
  ];
  const stackLine = ([start, end, reads]) => {
    const arm = armUnder(hit, [start, end]);
    const bases = Array.from(Array(end - start), (_, i) => hit.sequence[start + i] ?? "\u00b7");
    const bar = block([start, end], 0.15 + 0.65 * (reads / commonest), `span arm${arm}`);
    return line("stack", track(bar), count(reads), `${start + 1} to ${end}`, bases.join(""));
  };
  return html(
    "div",
    { class: "stacks" },
    line("depth", track(svg("path", { d: `M${first},1${profile}V1Z` })), `depth ${count(deepest)}`),
    line("heads", track(...hairpin), "Reads", "Bases", "Hairpin's sequence there"),
    ...stacks.map(stackLine),
  );
}

function countsTable({ counts, precisions, byLibrary }, libraries) {
  const row = (tag, title, cells) =>
    html("tr", {}, html("th", {}, title), ...cells.map((cell) => html(tag, {}, cell)));
  const listed = byLibrary[0].map((_, i) => [libraries[i] ?? "", byLibrary.map((arm) => arm[i])]);
  if (listed.length !== 1) listed.push(["All reads", counts]);
  const shares = precisions.map((share, arm) => (counts[arm] ? `${Math.round(100 * share)}%` : ""));
  return html(
    "table",
    { class: "counts" },
    row("th", "", SIDES),
    ...listed.map(([name, reads]) => row("td", name, reads.map(count))),
    row("td", "Same 5\u2032 end", shares),
  );
}

function readsPanel(hit, libraries) {
  const { counts, stacks, loci } = hit.reads;
  const panel = html("div", { class: "reads" }, html("h3", {}, "Reads"));
  if (!sum(counts) && !stacks.length) {
    panel.append(html("p", {}, "None on either arm. A gene may be silent in these libraries."));
    return panel;
  }
  const verdict = hit.supported ? "Supported: they meet" : "Not supported: they do not meet";
  panel.append(html("p", {}, `${verdict} the criteria for a miRNA.`));
  if (loci > 1) {
    const text = `The commonest read fits ${count(loci)} loci, so it may come from another.`;
    panel.append(html("p", { class: "caution" }, text));
  }
  const drawing = stacks.length ? drawStacks(hit) : "";
  panel.append(html("div", { class: "beside" }, drawing, countsTable(hit.reads, libraries)));
  return panel;
}
