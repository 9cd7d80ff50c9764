// Calls that wait for a person.

import { clock, count, el, jsonBlock, toolName } from "./dom.js";
import { Queue } from "./queue.js";

/**
 * @typedef {object} Approval
 * @property {string} session
 * @property {string} server
 * @property {string} tool
 * @property {{rule: string, reason: string}[]} grounds
 * @property {string} arguments
 * @property {boolean} abridged
 * @property {string} expires
 */

export const approvals = new Queue({
  name: "approvals",
  tally: (n) => `${count(n, "call")} waiting`,
  gone: "No longer waits: it expired, was withdrawn or was answered elsewhere.",
  note: "“Approve tool” also covers this session’s later calls that are held for the same reasons, for 12 hours.",
  choices: [
    { route: "once", label: "Approve once", style: "primary", done: "Approved once. The agent can make this call again." },
    { route: "tool", label: "Approve tool", style: "", done: "Approved, with this session’s later calls of the tool." },
    { route: "deny", label: "Deny", style: "danger", done: "Denied." },
  ],
  /** @param {string} id @param {Approval} a */
  body: (id, a) => [
    el("header", "",
      el("h2", "", toolName(a)),
      el("p", "quiet", `Request ${id} · session `, el("bdi", "", a.session), " · expires ", clock(a.expires))),
    el("ul", "grounds", ...a.grounds.map((g) => el("li", "", el("bdi", "", g.reason), " ", el("code", "rule", g.rule)))),
    a.abridged && el("p", "notice", "The call holds more than is shown here, and an approval covers all of it."),
    a.arguments.includes("[redacted") && el("p", "notice", "What is marked [redacted] may be a secret and is not shown. An approval covers it too."),
    // It has no scroll bar of its own, behind which the end of a call could hide.
    jsonBlock(a.arguments),
  ],
});
