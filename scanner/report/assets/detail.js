// One hit in full: its drawing, arms, evidence and reads.

const TERMS = ["Hairpin", "Family", "Repeats", "Cluster"];
const FULL_BAR = 15; // log odds

function mature(hit, arm) {
  return html("code", { class: `arm${arm}` }, hit.sequence.slice(...hit.arms[arm]));
}

function facts(name, heading, rows) {
  const cells = rows.flatMap(([term, value]) => [html("dt", {}, term), html("dd", {}, value)]);
  return html("div", { class: name }, html("h3", {}, heading), html("dl", {}, ...cells));
}

function evidenceBar(value) {
  const width = 70 * Math.min(Math.abs(value) / FULL_BAR, 1);
  const side = value < 0 ? { class: "against", x: 70 - width } : { class: "for", x: 70 };
  return html(
    "div",
    { class: "term" },
    html("span", {}, (value > 0 ? "+" : "") + value.toFixed(2)),
    svg(
      "svg",
      { viewBox: "0 0 140 12", "aria-hidden": true },
      svg("rect", { ...side, y: 2, width, height: 8 }),
      svg("path", { d: "M70,0V12" }),
    ),
  );
}

function readFacts({ counts, precisions, supported }) {
  const arms = SIDES.map((side, arm) => {
    const share = `, ${Math.round(100 * precisions[arm])}% with the same 5\u2032 end`;
    return [side, count(counts[arm]) + (counts[arm] ? share : "")];
  });
  const verdict = supported ? "Supported" : "Not supported";
  return facts("reads", "Reads", [...arms, ["Verdict", verdict]]);
}

function foldedText(hit) {
  const [[start5, end5], [start3, end3]] = hit.arms;
  const cuts = [0, start5, end5, Math.max(start3, end5), Math.max(end3, end5)];
  const classes = ["", "arm0", "", "arm1", ""];
  const part = (name, i) => html("span", { class: name }, hit.sequence.slice(cuts[i], cuts[i + 1]));
  return html("pre", {}, ...classes.map(part), "\n", hit.structure);
}

function describe(hit) {
  const arms = SIDES.map((side, arm) => [
    `${side} ${arm === hit.guide ? "guide" : "star"}`,
    mature(hit, arm),
  ]);
  const terms = TERMS.map((term, i) => [term, evidenceBar(hit.evidence[i])]);
  return [
    drawHairpin(hit, { large: true }),
    foldedText(hit),
    html(
      "div",
      { class: "facts" },
      facts("arms", "Predicted arms", [...arms, ["Seed (ringed)", html("code", {}, hit.seed)]]),
      facts("evidence", "Evidence, in log odds", terms),
      hit.reads ? readFacts(hit.reads) : "",
    ),
  ];
}
