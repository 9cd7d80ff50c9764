// The live list of decisions, and its filters.

import { arrange, badge, clock, count, el, find, jsonBlock, toolName } from "./dom.js";

/**
 * @typedef {object} Decision
 * @property {number} n its place in the order in which the console heard of them
 * @property {number} id its number in its own audit log
 * @property {string} replica empty for this machine
 * @property {string} time
 * @property {string} session
 * @property {string} server
 * @property {string} tool
 * @property {string} kind
 * @property {string} verdict
 * @property {string} waived the verdict that a policy which only observes did not enforce
 * @property {string} rule
 * @property {string} reason
 * @property {string} fix
 * @property {string} request
 * @property {string} subject
 * @property {{rule: string, path: string, score: number}[]} findings
 * @property {string} arguments
 */

const MOST_ROWS = 300;
const MOST_OPTIONS = 300;
const HERE = "this machine";
const CALLS = new Set(["tool_call", "resource_read", "prompt_get", "http_request"]);

/** Newest first. @type {Decision[]} */
let all = [];
/** @type {Map<Decision, Element>} */
let drawn = new Map();
/** The n of the newest decision. */
export let heard = 0;
let heardWhenDrawn = 0;

const rows = find("#rows");
const [search, verdict, tool, session, replica, replies] =
  ["search", "verdict", "tool", "session", "replica", "replies"].map((id) => find(`#${id}`));

/** @param {Decision[]} fresh @param {number} oldest */
export function take(fresh, oldest) {
  if (!fresh.length) return;
  heard = fresh[fresh.length - 1].n;
  all = all.concat(fresh).filter((d) => d.n >= oldest)
    .map((d) => ({ d, at: Date.parse(d.time) })).sort((a, b) => b.at - a.at || b.d.n - a.d.n).map(({ d }) => d);
}

/** @param {Decision} d */
const searched = (d) => [d.id, d.request, toolName(d), d.session, d.replica, d.verdict, d.waived && `would ${d.waived}`,
  d.rule, d.reason, d.fix, d.arguments, ...d.findings.map((f) => f.rule)].join("\n").toLowerCase();

function matching() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const verdicts = verdict.value.split(" ");
  return all.filter((d) => {
    if (!replies.checked && d.verdict === "allow" && !CALLS.has(d.kind)) return false;
    if (verdict.value && !verdicts.includes(d.verdict) && !verdicts.includes(d.waived)) return false;
    if (tool.value && tool.value !== `${d.server}/*` && tool.value !== toolName(d)) return false;
    if (session.value && session.value !== d.session) return false;
    if (replica.value && replica.value !== (d.replica || HERE)) return false;
    const text = words.length ? searched(d) : "";
    return words.every((/** @type {string} */ word) => text.includes(word));
  });
}

/** @param {HTMLSelectElement} select @param {string[]} values */
function offer(select, values) {
  const wanted = [...new Set([select.value, ...values].filter(Boolean))].slice(0, MOST_OPTIONS).sort();
  const [any, ...old] = select.options;
  const have = new Map(old.map((option) => [option.value, option]));
  arrange(select, [any, ...wanted.map((value) => have.get(value) ?? new Option(value, value))]);
}

/** Draws the list. Unless the person asked for it, nothing moves while they have a row open. */
export function draw(asked = false) {
  offer(tool, all.flatMap((d) => [d.server && `${d.server}/*`, CALLS.has(d.kind) ? toolName(d) : ""]));
  offer(session, all.map((d) => d.session));
  offer(replica, all.map((d) => d.replica || HERE));
  replica.hidden = !replica.value && !all.some((d) => d.replica);

  const found = matching();
  if (!asked && find("details[open]", rows)) {
    const waiting = found.filter((d) => d.n > heardWhenDrawn).length;
    if (waiting) find("#tally").textContent = `${waiting} new; close the row to see`;
    return;
  }
  heardWhenDrawn = heard;
  drawn = new Map(found.slice(0, MOST_ROWS).map((d) => [d, drawn.get(d) ?? row(d)]));
  arrange(rows, [...drawn.values()]);
  find("#tally").textContent = (found.length > MOST_ROWS ? `Newest ${MOST_ROWS} of ` : "") + count(found.length, "decision");
  find("#no-decisions").hidden = all.length > 0;
  find("#no-match").hidden = found.length > 0 || all.length === 0;
}

/** @param {string} verdict */
const waivedBadge = (verdict) => Object.assign(badge(verdict), { className: "badge waived", textContent: `would ${verdict}` });

/** @param {Decision} d */
function row(d) {
  const plain = d.verdict === "allow" && !d.rule.startsWith("review.");
  const kind = d.kind !== "tool_call" && el("span", "kind", d.kind.replace("tool_", "").replace("_", " "));
  const node = el("details", "row", el("summary", "",
    clock(d.time),
    d.waived ? waivedBadge(d.waived) : badge(d.verdict),
    el("span", "name", el("bdi", "", toolName(d)), kind),
    el("span", plain ? "gist quiet" : "gist", plain && d.subject || d.reason),
    el("span", "who", d.replica || d.session)));
  node.addEventListener("toggle", () => {
    if (node.open && node.childElementCount === 1) node.append(detail(d));
    if (!node.open) draw();
  });
  return node;
}

/** @param {Decision} d */
function detail(d) {
  const list = el("dl", "facts");
  /** @param {string} name @param {...(Node | string | false)} value */
  const fact = (name, ...value) => value[0] && list.append(el("dt", "", name), el("dd", "", ...value));
  fact("Reason", el("bdi", "", d.reason), " ", el("code", "rule", d.rule));
  fact("Fix", d.fix);
  fact("Findings", ...d.findings.map((f) =>
    el("div", "", el("code", "", f.rule), f.path && " at ", f.path && el("code", "", f.path), el("span", "quiet", ` score ${f.score.toFixed(2)}`))));
  fact("Arguments", d.arguments && jsonBlock(d.arguments));
  fact("Event", new Date(d.time).toLocaleString(), " · ", el("bdi", "", toolName(d) || d.kind),
    d.session && " · session ", el("bdi", "", d.session), d.request && ` · request ${d.request}`);
  fact("Explain", el("code", "command", `stockade audit explain ${d.id}`), d.replica && " on ", d.replica && el("bdi", "", d.replica));
  return list;
}

/** Narrows the list to one session. @param {string} name */
export function showSession(name) {
  search.value = verdict.value = tool.value = replica.value = "";
  offer(session, [name]);
  session.value = name;
  draw(true);
}

for (const filter of [search, verdict, tool, session, replica, replies]) filter.addEventListener("input", () => draw(true));
find("#reset").addEventListener("click", () => {
  replies.checked ||= ![search, verdict, tool, session, replica].some((filter) => filter.value);
  showSession("");
  search.focus();
});
rows.addEventListener("keydown", (/** @type {KeyboardEvent} */ event) => {
  const here = /** @type {Element} */ (event.target).closest("details");
  const next = { ArrowDown: here?.nextElementSibling, ArrowUp: here?.previousElementSibling }[event.key];
  if (!next) return;
  event.preventDefault();
  find("summary", next).focus();
});
