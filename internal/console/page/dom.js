// Builds the page's elements. Text only ever becomes text nodes.

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} className
 * @param {...(Node | string | false)} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function el(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  for (const child of children) if (child) node.append(child);
  return node;
}

/** @param {string} selector @param {ParentNode} within @returns {any} */
export const find = (selector, within = document) => within.querySelector(selector);

/** @param {string} label */
export function badge(label) {
  const node = el("span", "badge", label);
  node.dataset.label = label;
  return node;
}

/** @param {{server: string, tool: string}} call */
export const toolName = ({ server, tool }) => [server, tool].filter(Boolean).join("/");

/** @param {number} n @param {string} noun */
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

const timeOfDay = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const day = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

/** The time of day, or the date if it is not today's. @param {string} when */
export function clock(when) {
  const date = new Date(when);
  const node = el("time", "", (date.toDateString() === new Date().toDateString() ? timeOfDay : day).format(date));
  node.title = node.dateTime = when;
  return node;
}

const MOST_MARKS = 2000;

/**
 * Marks the characters that the console spelled out in JSON text, and breaks the line after each \n.
 * @param {string} text
 * @param {{marks: number}} left bounds the elements made. Past it, the text is the same but plain.
 */
export function escaped(text, left = { marks: MOST_MARKS }) {
  const all = document.createDocumentFragment();
  let done = 0;
  for (const { 0: escape, index } of text.matchAll(/\\(?:u[\da-fA-F]{4}|U[\da-f]{8}|x[\da-f]{2}|.)/g)) {
    if ('\\"/'.includes(escape[1])) continue;
    if (left.marks-- <= 0) break;
    const kind = { n: "space break", t: "space" }[escape[1]] ?? "unseen";
    all.append(text.slice(done, index), el("span", kind, escape));
    done = index + escape.length;
  }
  all.append(text.slice(done));
  return all;
}

/**
 * Shows indented JSON. Names have a colour, and a value's later lines hang, so that no value can pass for another member.
 * @param {string} text
 */
export function jsonBlock(text) {
  const block = el("pre", "");
  const left = { marks: MOST_MARKS };
  let done = 0;
  for (const [line, indent, key = "", value] of text.matchAll(/( *)("(?:[^"\\]|\\.)*"(?=:))?(.*\n?)/g)) {
    if (!line || left.marks-- <= 0) break;
    const node = el("span", "line", indent, key && el("span", "key", escaped(key, left)), escaped(value, left));
    node.style.setProperty("--hang", `${indent.length + 2}ch`);
    block.append(node);
    done += line.length;
  }
  block.append(text.slice(done));
  return block;
}

/**
 * Makes nodes the children of parent. One that is there already stays put, and keeps its focus and selection.
 * @param {Element} parent
 * @param {Element[]} nodes
 */
export function arrange(parent, nodes) {
  const wanted = new Set(nodes);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const node of nodes) {
    if (node === next) next = node.nextElementSibling;
    else parent.insertBefore(node, next);
  }
}
