// Every element is made here. Strings become text nodes, so no name is ever parsed as markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element[name] = value;
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const button = (text, attributes) => html("button", { type: "button", ...attributes }, text);
const byId = (id) => document.getElementById(id);
const count = new Intl.NumberFormat("en").format;
const sum = (values) => values.reduce((a, b) => a + b, 0);

// A function of one argument that works out each answer once.
function remembering(work) {
  const answers = new Map();
  return (key) => (answers.has(key) ? answers : answers.set(key, work(key))).get(key);
}
