// One hit in full: its drawing, sequence, arms, evidence, annotation and reads.

// A term that is not listed here shows under its own name.
const TERMS = new Map([
  ["hairpin", ["Hairpin", "How much its sequence and fold look like a precursor's"]],
  ["family", ["Family", "Likeness to a known family"]],
  ["repeat", ["Repeats", "Copies in the genome, and simple sequence"]],
  ["cluster", ["Cluster", "Likely genes nearby"]],
  ["reads", ["Reads", "How much its small-RNA reads look like Dicer's products"]],
]);
const FULL_BAR = 15; // log odds

const armText = (hit, arm) => html("code", { class: `arm${arm}` }, hit.mature(arm));

function facts(name, heading, rows) {
  const cells = rows.flatMap(([term, ...rest]) => [html("dt", {}, term), html("dd", {}, ...rest)]);
  return html("div", { class: name }, html("h3", {}, heading), html("dl", {}, ...cells));
}

function termRow([name, value]) {
  const [title, meaning] = TERMS.get(name) ?? [name, ""];
  const width = 50 * Math.min(Math.abs(value) / FULL_BAR, 1);
  const side = value < 0 ? { class: "against", x: 50 - width } : { class: "for", x: 50 };
  const bar = svg(
    "svg",
    { viewBox: "0 0 100 12", "aria-hidden": true },
    svg("rect", { ...side, y: 2, width, height: 8 }),
    svg("path", { d: "M50,0V12" }),
  );
  const odds = html("span", {}, (value > 0 ? "+" : "") + value.toFixed(2));
  return [html("span", { title: meaning }, title), html("div", { class: "term" }, odds, bar)];
}

// The structure lies over the sequence, a line lower. Both wrap at the same bases.
function foldedText(hit) {
  const [[start5, end5], [start3, end3]] = hit.arms;
  const cuts = [0, start5, end5, Math.max(start3, end5), Math.max(end3, end5)];
  const classes = ["", "arm0", "", "arm1", ""];
  const part = (name, i) => html("span", { class: name }, hit.sequence.slice(cuts[i], cuts[i + 1]));
  return html(
    "div",
    { class: "folded" },
    html("pre", { class: "sequence" }, ...classes.map(part)),
    html("pre", { class: "structure" }, html("span", {}, hit.structure)),
  );
}

function armFacts(hit) {
  const arms = SIDES.map((side, arm) => [
    `${side} ${arm === hit.guide ? "guide" : "star"}`,
    armText(hit, arm),
    copyButton("Copy", hit.mature(arm), `Copy the ${side} arm`),
  ]);
  const seed = [html("code", {}, hit.seed), copyButton("Copy", hit.seed, "Copy the seed")];
  return facts("arms", "Arms", [...arms, ["Seed (ringed)", ...seed]]);
}

function annotationFacts(hit) {
  const rows = [
    ["Name", hit.name],
    ["Known gene", hit.known],
    ["Nearest known", hit.nearest],
    ["Context", hit.context],
    ["Host gene", hit.hostGene],
  ].filter(([, value]) => value);
  return rows.length ? facts("annotation", "Annotation", rows) : "";
}

function actions(hit) {
  return html(
    "div",
    { class: "actions" },
    copyButton("Copy sequence", hit.sequence),
    copyButton("Copy structure", hit.structure),
    copyButton("Copy position", hit.position),
    copyButton("Copy link", linkTo(hit)),
    button("Save SVG", { onclick: () => saveDrawing(hit) }),
  );
}

function describe(hit, scan) {
  const terms = facts("evidence", "Evidence, in log odds", hit.evidence.map(termRow));
  return [
    fittedHairpin(hit),
    foldedText(hit),
    actions(hit),
    html("div", { class: "facts" }, armFacts(hit), terms, annotationFacts(hit)),
    hit.reads ? readsPanel(hit, scan.libraries) : "",
  ];
}
