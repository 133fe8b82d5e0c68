// A hairpin as SVG. Lengths are in the layout's units: neighbours in a stem are 15 apart.

const SIDES = ["5p", "3p"];
const MARGIN = 20;

const sum = (values) => values.reduce((a, b) => a + b, 0);

function basePairs(structure) {
  const open = [];
  const pairs = [];
  [...structure].forEach((symbol, index) => {
    if (symbol === "(") open.push(index);
    if (symbol === ")") pairs.push([open.pop(), index]);
  });
  return pairs;
}

// The bases' positions, turned so that the 5' arm is on top and the loop on the right.
function positions(steps, pairs) {
  const points = [];
  for (let i = 0, x = 0, y = 0; i < steps.length; i += 2) {
    points.push([(x += steps[i]), (y += steps[i + 1])]);
  }
  const down = [0, 1].map((axis) => sum(pairs.map(([i, j]) => points[j][axis] - points[i][axis])));
  const angle = Math.atan2(...down);
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const turned = points.map(([x, y]) => [x * cos - y * sin, x * sin + y * cos]);
  const flip = sum(turned.map(([x]) => x)) < 0 ? -1 : 1; // The first base is at the origin.
  return turned.map(([x, y]) => [x * flip, y].map((value) => +value.toFixed(1)));
}

function base(hit, index, [x, y]) {
  const arm = hit.arms.findIndex(([start, end]) => start <= index && index < end);
  const inGuide = index - hit.arms[hit.guide][0];
  const inSeed = inGuide >= 1 && inGuide <= hit.seed.length;
  return svg(
    "g",
    { class: `base ${arm < 0 ? "" : `arm${arm}`} ${inSeed ? "seed" : ""}` },
    svg("circle", { cx: x, cy: y, r: 4.7 }),
    svg("text", { x, y }, hit.sequence[index]),
  );
}

// A small drawing has thick lines for the arms. A large one has a letter for each base.
function drawHairpin(hit, { large }) {
  const pairs = basePairs(hit.structure);
  const points = positions(hit.steps, pairs);
  const line = (part) => `M${part.join("L")}`;
  const rungs = pairs.map(([i, j]) => line([points[i], points[j]]));
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const margin = large ? MARGIN : 4;
  const [left, top] = [Math.min(...xs) - margin, Math.min(...ys) - margin / 2];
  const [width, height] = [Math.max(...xs) + margin - left, Math.max(...ys) + margin / 2 - top];
  const drawing = svg(
    "svg",
    {
      class: "hairpin",
      viewBox: [left, top, width, height].join(" "),
      preserveAspectRatio: "xMinYMid",
      role: "img",
      "aria-label": `Structure of ${hit.id}`,
    },
    svg("path", { class: "pairs", d: rungs.join("") }),
    svg("path", { class: "backbone", d: line(points) }),
  );
  if (large) {
    const label = (text, [x, y]) => svg("text", { x: x - 12, y }, text);
    drawing.style.maxWidth = `${2 * width}px`;
    drawing.append(...points.map((point, index) => base(hit, index, point)));
    drawing.append(label("5\u2032", points[0]), label("3\u2032", points.at(-1)));
  } else {
    hit.arms.forEach((span, arm) => {
      drawing.append(svg("path", { class: `arm arm${arm}`, d: line(points.slice(...span)) }));
    });
  }
  return drawing;
}
