// A list of cards that wait for an answer.
//
// A click must land on the card that the person read. So new cards go at the end, an answered card keeps
// its place and its size until the person clears it, and buttons wake only a moment after they appear.

import { ask, Refused } from "./api.js";
import { el, find } from "./dom.js";

const WAKE_TIME = 500;
const MOST_CARDS = 100;

/**
 * @typedef {object} Choice
 * @property {string} route
 * @property {string} label
 * @property {string} done what the card says afterwards
 * @property {string} style
 *
 * @typedef {{node: HTMLElement, buttons: HTMLFieldSetElement, state: "waiting" | "sending" | "settled", timer?: number}} Card
 */

export class Queue {
  /** @type {Map<string, Card>} */
  #cards = new Map();
  /** Ids that were answered here or cannot be shown, though the console may still list them. @type {Set<string>} */
  #over = new Set();
  /** @type {{ids: string[], total: number}} */
  #listed = { ids: [], total: 0 };
  #loading = false;
  #kind;
  #section;

  /**
   * @param {object} kind
   * @param {string} kind.name of its section and its route
   * @param {(id: string, item: any) => (Node | false)[]} kind.body
   * @param {Choice[]} kind.choices
   * @param {string} [kind.note] stands beside the buttons
   * @param {string} kind.gone what a card says once it no longer waits
   * @param {(n: number) => string} kind.tally
   */
  constructor(kind) {
    this.#kind = kind;
    this.#section = find(`#${kind.name}`);
    find(".clear", this.#section).addEventListener("click", () => {
      this.show();
      find(`#tab-${kind.name}`).focus();
    });
  }

  get waiting() {
    return this.#listed.total - this.#over.size;
  }

  /** Starts afresh, when the person has asked for the list. */
  show() {
    this.#clear();
    for (const card of this.#cards.values()) this.#wake(card);
    this.update(this.#listed);
  }

  /** @param {{ids: string[], total: number}} listed */
  update(listed) {
    this.#listed = listed;
    for (const id of this.#over) if (!listed.ids.includes(id)) this.#over.delete(id);
    for (const [id, card] of this.#cards) {
      if (card.state === "waiting" && !listed.ids.includes(id)) this.#settle(card, this.#kind.gone, "quiet");
    }
    if (this.#section.hidden) this.#clear();
    this.#describe();
    this.#load();
  }

  #clear() {
    for (const [id, card] of this.#cards) {
      if (card.state !== "settled") continue;
      card.node.remove();
      this.#cards.delete(id);
    }
  }

  async #load() {
    if (this.#loading) return;
    this.#loading = true;
    for (let id; (id = this.#missing());) {
      try {
        this.#add(id, await ask("GET", `${this.#kind.name}/${encodeURIComponent(id)}`));
      } catch (error) {
        if (!(error instanceof Refused) || error.status !== 409) break; // the next news tries again
        this.#over.add(id);
      }
    }
    this.#loading = false;
    this.#describe();
  }

  #missing() {
    if (this.#cards.size >= MOST_CARDS) return undefined;
    return this.#listed.ids.find((id) => !this.#over.has(id) && (this.#cards.get(id)?.state ?? "settled") === "settled");
  }

  /** @param {string} id @param {any} item */
  #add(id, item) {
    // A server can go back to a version whose card has been settled. That card stays as it is.
    const old = this.#cards.get(id);
    if (old) this.#cards.set(crypto.randomUUID(), old);

    const buttons = el("fieldset", "buttons");
    const outcome = el("p", "outcome");
    outcome.role = "status";
    outcome.dataset.note = buttons.title = this.#kind.note ?? "";
    const node = el("article", "card", ...this.#kind.body(id, item), el("footer", "", buttons, outcome));
    node.dataset.id = id;
    node.tabIndex = -1;
    /** @type {Card} */
    const card = { node, buttons, state: "waiting" };
    for (const choice of this.#kind.choices) {
      const button = el("button", choice.style, choice.label);
      button.value = choice.route;
      button.addEventListener("click", () => this.#answer(id, card, choice));
      buttons.append(button);
    }
    this.#cards.set(id, card);
    find(".cards", this.#section).append(node);
    this.#wake(card);
    this.#describe();
  }

  /** @param {Card} card */
  #wake(card) {
    card.buttons.disabled = true;
    clearTimeout(card.timer);
    card.timer = setTimeout(() => (card.buttons.disabled = card.state !== "waiting"), WAKE_TIME);
  }

  /** @param {string} id @param {Card} card @param {Choice} choice */
  async #answer(id, card, choice) {
    card.state = "sending";
    card.node.focus({ preventScroll: true }); // so that a second Enter answers nothing
    card.buttons.disabled = true;
    try {
      await ask("POST", `${this.#kind.name}/${encodeURIComponent(id)}/${choice.route}`);
      this.#settle(card, choice.done, choice.style);
    } catch (error) {
      if (!(error instanceof Refused) || error.status !== 409) {
        card.state = "waiting";
        this.#say(card, `Not confirmed: ${error instanceof Refused ? error.message : "the console does not answer"}`, "danger");
        this.#wake(card);
        return;
      }
      this.#settle(card, `Not recorded: ${error.message}`, "danger");
    }
    if (this.#listed.ids.includes(id)) this.#over.add(id);
    this.#describe();
  }

  /** @param {Card} card @param {string} text @param {string} style */
  #settle(card, text, style) {
    card.state = "settled";
    card.buttons.disabled = true;
    card.node.classList.add("settled");
    this.#say(card, text, style);
  }

  /** @param {Card} card @param {string} text @param {string} style */
  #say(card, text, style) {
    Object.assign(find(".outcome", card.node), { textContent: text, title: text, className: `outcome ${style}` });
  }

  #describe() {
    const cards = [...this.#cards.values()];
    const settled = cards.filter((card) => card.state === "settled").length;
    const unseen = this.waiting - (cards.length - settled);
    find(".tally", this.#section).textContent = this.#kind.tally(this.waiting) + (unseen > 0 && !this.#loading ? `; ${unseen} not shown yet` : "");
    find(".clear", this.#section).disabled = settled === 0;
    find(".empty", this.#section).hidden = cards.length > 0 || this.waiting > 0;
    find(`#tab-${this.#kind.name} .count`).textContent = this.waiting > 99 ? "99+" : this.waiting || "";
  }
}
