// Which hits a view lists, and in what order.

// "score" sorts up by the score, and "-score" down.
function orderOf(view, columns) {
  const sort = view.get("sort") ?? "";
  const column = columns.find(({ key, compare }) => compare && key === sort.replace(/^-/, ""));
  return { column: column ?? columns[0], direction: column && sort.startsWith("-") ? -1 : 1 };
}

function familyFilter(choice, { countedAs }) {
  if (choice === "known") return (hit) => hit.family;
  if (choice === "none") return (hit) => !hit.family;
  return (hit) => !choice || hit.family === choice || countedAs.get(hit.family) === choice;
}

function filterFrom(view, scan) {
  // An empty field reads as NaN, which no comparison with it passes.
  const [minScore, maxMfe] = ["score", "mfe"].map((name) => parseFloat(view.get(name)));
  const [passing, supported] = [view.has("passing"), view.has("supported")];
  const unwanted = { known: false, novel: true }[view.get("locus")];
  const inFamily = familyFilter(view.get("family"), scan);
  return (hit) =>
    !(hit.score < minScore || hit.mfe > maxMfe) &&
    (!passing || hit.passes) &&
    (!supported || hit.supported) &&
    Boolean(hit.known) !== unwanted &&
    inFamily(hit);
}

// The hits, closest to the query first, and the closeness of each.
function select(view, scan, columns) {
  const query = (view.get("text") ?? "").trim();
  const found = query ? search(query, scan) : null;
  const closeness = (hit) => (found ? found.get(hit) : EXACT);
  const { column, direction } = orderOf(view, columns);
  const hits = (found ? [...found.keys()] : scan.hits).filter(filterFrom(view, scan));
  hits.sort(
    (a, b) => closeness(a) - closeness(b) || direction * column.compare(a, b) || a.rank - b.rank,
  );
  return { hits, closeness };
}
