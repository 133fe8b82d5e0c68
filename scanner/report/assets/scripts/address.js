// The view lives in the address, after "#", so Back undoes a step and a link shows the same page.

let lastTyped = null;

const readAddress = () => new URLSearchParams(location.hash.slice(1));

// A run of keystrokes in one field, named by `typed`, is one step of the history.
function writeAddress(view, typed = null) {
  const hash = `#${view}`;
  if (hash === (location.hash || "#")) return;
  history[typed && typed === lastTyped ? "replaceState" : "pushState"](null, "", hash);
  lastTyped = typed;
}

function onAddress(show) {
  addEventListener("hashchange", () => {
    lastTyped = null;
    show();
  });
}

const linkTo = (hit) => `${location.href.split("#")[0]}#${new URLSearchParams({ hit: hit.id })}`;
