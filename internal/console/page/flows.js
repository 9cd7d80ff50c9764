// What each session read, and where it sent.

import { ask } from "./api.js";
import { arrange, badge, clock, count, el, find, toolName } from "./dom.js";

/**
 * @typedef {{label: string, subject: string, server: string, tool: string, count: number, last: string, reason: string}} Step
 * @typedef {{list: Step[], dropped: number}} Steps
 * @typedef {{session: string, last: string, reads: Steps, sends: Steps}} Flows
 */

/** The cards, by the text of what they show. @type {Map<string, Element>} */
let drawn = new Map();

/** @param {(session: string) => void} showSession */
export async function drawFlows(showSession) {
  /** @type {Flows[]} */
  const sessions = await ask("GET", "flows");
  drawn = new Map(sessions.map((s) => {
    const key = JSON.stringify(s);
    return [key, drawn.get(key) ?? card(s, showSession)];
  }));
  arrange(find("#flows .cards"), [...drawn.values()]);
  find("#flows .empty").hidden = sessions.length > 0;
}

/** @param {Flows} s @param {(session: string) => void} showSession */
function card(s, showSession) {
  const link = el("button", "link", "See its decisions");
  link.addEventListener("click", () => showSession(s.session));
  return el("article", "card",
    el("header", "", el("h2", "", s.session), el("p", "quiet", "Last flow ", clock(s.last), " · ", link)),
    el("div", "flow",
      column("reads", "What it read", s.reads, "Nothing private or untrusted."),
      column("sends", "Where it sent", s.sends, "No outward call.")));
}

/** @param {string} name @param {string} title @param {Steps} steps @param {string} none */
function column(name, title, { list, dropped }, none) {
  return el("section", name,
    el("h3", "", title),
    list.length ? el("ol", "", ...list.map(step)) : el("p", "quiet", none),
    dropped > 0 && el("p", "quiet", `${count(dropped, "other")} not shown.`));
}

/** @param {Step} s */
function step(s) {
  return el("li", "", badge(s.label), el("div", "",
    el("p", "subject", s.subject || `a reply from ${toolName(s)}`),
    el("p", "quiet", s.subject && el("bdi", "", toolName(s)), s.subject && " · ", s.count > 1 && `${s.count} times · `, clock(s.last)),
    s.reason && el("p", "why", s.reason)));
}
