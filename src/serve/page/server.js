// Requests to the server. Paths are relative, so that the page works behind a proxy.

const TIMEOUT_MS = 5000;

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function get(path, headers) {
  return fetch(path, { headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
}

/** Gives null if the server has no such route, and throws on any other failure. */
export async function getJson(path) {
  const response = await get(path);
  if (response.status === 404) return null;
  if (!response.ok) throw new Error(`${path}: status ${response.status}`);
  return response.json();
}
