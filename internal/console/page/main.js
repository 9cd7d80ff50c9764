// Keeps the page up to date, and switches between its views.

import { ask, enter, Refused } from "./api.js";
import { approvals } from "./approvals.js";
import { changes } from "./changes.js";
import * as decisions from "./decisions.js";
import { el, find } from "./dom.js";
import { drawFlows } from "./flows.js";

/**
 * @typedef {object} News
 * @property {number} version 0 if more decisions are to come
 * @property {number} oldest
 * @property {decisions.Decision[]} decisions
 * @property {{ids: string[], total: number}} approvals
 * @property {{ids: string[], total: number}} changes
 * @property {Record<string, string>} troubles by their source
 */

const RETRY_TIME = 1000;
const VIEWS = ["decisions", "approvals", "changes", "flows"];
/** @type {Record<string, string>} */
const TROUBLES = {
  store: "The store cannot be used, so approvals and changes may be out of date.",
  log: "The audit log cannot be read, so decisions are missing.",
  pins: "A change may be missing.",
  replicas: "Some decisions of other replicas are missing.",
};

let view = "";

/** @param {string} name one of VIEWS, or "" for none */
function show(name) {
  view = name;
  for (const each of VIEWS) {
    find(`#${each}`).hidden = each !== name;
    Object.assign(find(`#tab-${each}`), { ariaSelected: each === name, tabIndex: each === name ? 0 : -1, disabled: !name });
  }
  history.replaceState(name, "");
  if (name === "approvals") approvals.show();
  else if (name === "changes") changes.show();
  else if (name === "decisions") decisions.draw(true);
  else refresh();
}

function refresh() {
  if (view === "decisions") decisions.draw();
  if (view !== "flows") return;
  drawFlows((session) => {
    decisions.showSession(session);
    show("decisions");
    find("#session").focus();
  }).catch(() => {}); // the next request for news says why
}

/** @param {"Live" | "Degraded" | "Offline" | "Locked"} state @param {string[][]} troubles each a heading and a cause */
function report(state, troubles) {
  const status = find("#status");
  if (status.textContent !== state) status.textContent = status.dataset.state = state;
  const box = find("#trouble");
  const lines = troubles.map(([heading, cause]) => el("p", "", el("strong", "", heading), " ", cause));
  if (box.textContent !== lines.map((line) => line.textContent).join("")) box.replaceChildren(...lines);
  box.hidden = lines.length === 0;
  const waiting = approvals.waiting;
  document.title = state === "Offline" || state === "Locked" ? `Stockade (${state.toLowerCase()})` : waiting ? `(${waiting}) Stockade` : "Stockade";
}

/** @param {string} why */
function lock(why) {
  show("");
  find("#locked-why").textContent = why;
  find("#locked").hidden = false;
  for (const badge of document.querySelectorAll(".count")) badge.textContent = "";
  report("Locked", []);
}

async function run() {
  const badLink = await enter();
  for (let version = 0; ;) {
    /** @type {News} */
    let news;
    try {
      news = await ask("GET", `news?version=${version}&after=${decisions.heard}`);
    } catch (error) {
      if (error instanceof Refused && error.status === 401) return lock(badLink || error.message);
      report("Offline", [["The console does not answer, so this page is out of date.", "Guards work without it. If it was stopped, run stockade console and open its new link."]]);
      version = 0;
      await new Promise((resolve) => setTimeout(resolve, RETRY_TIME));
      continue;
    }
    version = news.version;
    decisions.take(news.decisions, news.oldest);
    approvals.update(news.approvals);
    changes.update(news.changes);
    if (!view) show(VIEWS.includes(history.state) ? history.state : approvals.waiting ? "approvals" : "decisions");
    else if (news.decisions.length) refresh();
    const troubles = Object.entries(news.troubles).sort().map(([source, cause]) => [TROUBLES[source], `Cause: ${cause}`]);
    report(troubles.length ? "Degraded" : "Live", troubles);
  }
}

for (const name of VIEWS) find(`#tab-${name}`).addEventListener("click", () => show(name));
find("nav").addEventListener("keydown", (/** @type {KeyboardEvent} */ event) => {
  const step = { ArrowLeft: VIEWS.length - 1, ArrowRight: 1 }[event.key];
  if (!step) return;
  show(VIEWS[(VIEWS.indexOf(view) + step) % VIEWS.length]);
  find(`#tab-${view}`).focus();
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || !view || event.target === find("#search") || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  show("decisions");
  find("#search").focus();
});
// A new link to the same port differs only in its fragment, and would load nothing.
addEventListener("hashchange", () => location.reload());

run();
