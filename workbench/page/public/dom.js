/**
 * @template {Element} T
 * @param {string} id @param {new () => T} type @returns {T}
 */
export function element(id, type) {
  const found = document.getElementById(id);
  if (found instanceof type) return found;
  throw new Error(`the page has no ${type.name} #${id}`);
}

/** @param {string} id */
export const box = (id) => element(id, HTMLElement);
/** @param {string} id */
export const button = (id) => element(id, HTMLButtonElement);

/**
 * Strings become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Sets what stands between backticks as code. @param {string} text */
export function prose(text) {
  const stress = (/** @type {string} */ piece) =>
    piece.split("**").map((words, index) => (index % 2 ? make("b", {}, words) : words));
  return text
    .split("`")
    .flatMap((piece, index) => (index % 2 ? make("code", {}, piece) : stress(piece)));
}

/** Starts a message of the compiler with a capital. @param {string} text */
export function sentence(text) {
  return prose(text.charAt(0).toUpperCase() + text.slice(1));
}

/** @param {number} count @param {string} noun */
export function plural(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** One of `icons.svg`. @param {string} name */
export function icon(name) {
  const [svg, use] = [shape("svg"), shape("use", { href: `icons.svg#${name}` })];
  svg.append(use);
  return svg;
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, string | number>} attributes
 */
export function shape(tag, attributes = {}) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  return made;
}
