// Builds elements and updates the page in place. Strings only ever become text nodes.

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

const HANDLERS = ["onclick", "onsubmit", "onchange", "oninput"];

/** Such as a key or a URL. `data-long` lets it wrap, where it would make the page wider. */
const hasLongWord = (child) => typeof child === "string" && /[!-~]{17}/.test(child);

/** An attribute that is `false` or absent is left out. One of HANDLERS takes a function. */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (HANDLERS.includes(name)) element[name] = value;
    else if (value !== false && value !== undefined) element.setAttribute(name, value);
  }
  element.append(...present(children));
  element.toggleAttribute("data-long", present(children).some(hasLongWord));
  return element;
}

export function html(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Makes these the parent's content. A node with the same tag and `data-key` is reused, so focus,
 * selection, scrolling and what was typed last.
 */
export function show(parent, ...children) {
  match(parent, html("div", {}, children));
}

const identity = (node) => `${node.nodeName} ${node.dataset?.key}`;

function match(parent, model) {
  const wanted = [...model.childNodes];
  const spare = [...parent.childNodes];
  const reused = wanted.map((node) => {
    const index = spare.findIndex((old) => identity(old) === identity(node));
    return index < 0 ? undefined : spare.splice(index, 1)[0];
  });
  for (const old of spare) old.remove();
  wanted.forEach((node, index) => {
    const placed = reused[index] ? update(reused[index], node) : node;
    if (parent.childNodes[index] !== placed) {
      parent.insertBefore(placed, parent.childNodes[index] ?? null);
    }
  });
}

function update(node, model) {
  if (node instanceof Text) {
    if (node.data !== model.data) node.data = model.data;
    return node;
  }
  for (const name of node.getAttributeNames()) {
    // Whether a <details> is open is the reader's choice.
    if (name !== "open" && !model.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of model.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  for (const name of HANDLERS) node[name] = model[name];
  match(node, model);
  return node;
}
