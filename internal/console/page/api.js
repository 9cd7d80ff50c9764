// The console's routes, and the token that opens them.

// Storage belongs to one origin, port included. A cookie would go to every program on this machine.
const TOKEN = "stockade-token";
const PATIENCE = 20_000;

/** An answer from the console that is not a success. */
export class Refused extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** It is read once: what a page has drawn and counted belongs to one run of the console. */
let token = "";
try {
  token = localStorage.getItem(TOKEN) ?? "";
} catch {
  // The browser allows no storage, so the link lets in this page alone.
}

// Another tab has been let in, perhaps to a new console on the same port.
addEventListener("storage", ({ key, newValue }) => key === TOKEN && newValue !== token && location.reload());

/**
 * @param {"GET" | "POST"} method
 * @param {string} route
 * @returns {Promise<any>}
 */
export async function ask(method, route, secret = token) {
  const response = await fetch(`api/${route}`, {
    method,
    headers: { Authorization: `Bearer ${secret}` },
    credentials: "omit",
    signal: AbortSignal.timeout(PATIENCE),
  });
  if (!response.ok) throw new Refused(response.status, (await response.text()).trim());
  return response.json();
}

/**
 * Takes the link's code out of the address bar, and trades it for the token.
 * @returns {Promise<string>} why that failed, if it did
 */
export async function enter() {
  const code = location.hash.slice(1);
  if (!code) return "";
  history.replaceState(history.state, "", location.pathname);
  try {
    token = await ask("POST", "enter", code);
    localStorage.setItem(TOKEN, token);
  } catch (error) {
    if (error instanceof Refused) return error.message;
  }
  return "";
}
