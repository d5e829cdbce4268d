// Requests to the agent. Addresses are relative, so that a proxy may put it under any path.

import { queryOf } from "./links.js";

const TOKEN = "edge-agent-token";
const PATIENCE_MS = 30_000;

export class Unreachable extends Error {}

/** The agent said no. */
export class Refusal extends Error {
  constructor(status, body) {
    super(body.error ?? `the agent answered with status ${status}`);
    this.status = status;
    this.excerpt = body.excerpt;
  }
}

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;
export const setToken = (token) => sessionStorage.setItem(TOKEN, token);
export const forgetToken = () => sessionStorage.removeItem(TOKEN);

async function send(path, { headers = {}, ...options }) {
  if (hasToken()) headers.Authorization = `Bearer ${sessionStorage.getItem(TOKEN)}`;
  const lost = (error) => Promise.reject(new Unreachable(error.message));
  const response = await fetch(`api/v1/${path}`, { headers, ...options }).catch(lost);
  if (response.ok) return response.json().catch(lost);
  const refusal = new Refusal(response.status, await response.json().catch(() => ({})));
  // These come from an agent that is stopping or full, or from a proxy that cannot reach it.
  throw response.status >= 502 ? new Unreachable(refusal.message) : refusal;
}

export const get = (path, parameters = {}) =>
  send(path + queryOf(parameters), { signal: AbortSignal.timeout(PATIENCE_MS) });

export const post = (path, body) =>
  send(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });

/** For `.catch()`: what is not there becomes null. */
export function unlessGone(error) {
  if (error.status === 404) return null;
  throw error;
}
