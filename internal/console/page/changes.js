// Tools whose definitions differ from their pins.

import { clock, count, el, escaped } from "./dom.js";
import { Queue } from "./queue.js";

/**
 * @typedef {{field: string, old: string, new: string}} Difference
 *
 * @typedef {object} Change
 * @property {string} server
 * @property {string} item
 * @property {string} seen
 * @property {string} shadows
 * @property {string} flagged
 * @property {Difference[]} differences
 */

/** Shows both values, and marks what lies between the words that they start and end with. @param {Difference} d */
function difference(d) {
  const [was, is] = [d.old, d.new].map((text) => text.match(/\\(?:u\w{4}|U\w{8}|x\w{2}|.)|\w+|[^]/gu) ?? []);
  const most = Math.min(was.length, is.length);
  let start = 0;
  let end = 0;
  while (start < most && was[start] === is[start]) start++;
  while (start + end < most && was.at(-1 - end) === is.at(-1 - end)) end++;
  /** @param {"del" | "ins"} tag @param {string[]} words */
  const line = (tag, words) => {
    const [before, changed, after] = [words.slice(0, start), words.slice(start, words.length - end), words.slice(words.length - end)];
    return words.length > 0 && el(tag, "", escaped(before.join("")), el("mark", "", escaped(changed.join(""))), escaped(after.join("")));
  };
  return el("div", "difference", el("h3", "", d.field), line("del", was), line("ins", is));
}

export const changes = new Queue({
  name: "changes",
  tally: (n) => `${count(n, "change")} waiting`,
  gone: "No longer waits: it was accepted elsewhere, or changed again.",
  choices: [{ route: "accept", label: "Accept this version", style: "primary", done: "Accepted. The client sees it when it next lists." }],
  /** @param {string} id @param {Change} c */
  body: (id, c) => [
    el("header", "", el("h2", "", `${c.server}/${c.item}`), el("p", "quiet", `Change ${id} · seen `, clock(c.seen))),
    c.shadows !== "" && el("p", "notice", `It is new, and has the name of ${c.shadows}.`),
    c.flagged !== "" && el("p", "notice", `Inspection withholds it too (rule ${c.flagged}), whether or not you accept it.`),
    c.differences.reduce((all, d) => (all.append(difference(d)), all), el("div", "differences")),
  ],
});
