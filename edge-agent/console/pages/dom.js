// The only place where elements are made. A string child becomes a text node, never markup.

const SVG = "http://www.w3.org/2000/svg";
const HANDLERS = ["onclick", "onsubmit", "onkeydown", "oninput", "onpointermove", "onpointerleave"];

/** Nested lists are flattened, and null, undefined and false are left out. */
function nodesOf(children) {
  return [children]
    .flat(Infinity)
    .filter((child) => child !== null && child !== undefined && child !== false)
    .map((child) => (child instanceof Node ? child : document.createTextNode(String(child))));
}

function build(create, selector, parts) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (HANDLERS.includes(name)) element[name] = value;
    else if (name === "class") classes.push(...(value ? value.split(" ") : []));
    else if (value !== null && value !== undefined && value !== false) {
      element.setAttribute(name, value === true ? "" : value);
    }
  }
  if (classes.length > 0) element.classList.add(...classes);
  for (const node of nodesOf(parts)) element.append(node);
  return element;
}

/** `h("a.button", { href }, "Next")`. The attributes may be left out. */
export const h = (selector, ...parts) =>
  build((tag) => document.createElement(tag), selector, parts);

export const svg = (selector, ...parts) =>
  build((tag) => document.createElementNS(SVG, tag), selector, parts);

/** Gives `parent` these children with the fewest changes, so that focus and selection survive. */
export function patch(parent, children) {
  const wanted = nodesOf(children);
  const present = [...parent.childNodes];
  wanted.forEach((node, index) => {
    const old = present[index];
    if (!old) parent.append(node);
    else if (old.nodeName !== node.nodeName) old.replaceWith(node);
    else if (node instanceof Element) patchElement(old, node);
    else if (old.textContent !== node.textContent) old.textContent = node.textContent;
  });
  for (const old of present.slice(wanted.length)) old.remove();
}

function patchElement(old, element) {
  for (const name of old.getAttributeNames()) {
    const isTheUsers = name === "open";
    if (!element.hasAttribute(name) && !isTheUsers) old.removeAttribute(name);
  }
  for (const { name, value } of element.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  for (const name of HANDLERS) old[name] = element[name];
  patch(old, [...element.childNodes]);
}
