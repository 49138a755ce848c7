// Calls to the daemon, with the token that this tab signed in with.

const TOKEN = "switchback-token";
const READ_TIMEOUT_MS = 5000;
// The daemon waits up to 10 s for the gateways to confirm an override.
const WRITE_TIMEOUT_MS = 15_000;

export const session = {
  isOpen: () => sessionStorage.getItem(TOKEN) !== null,
  open: (token) => sessionStorage.setItem(TOKEN, token),
  close: () => sessionStorage.removeItem(TOKEN),
};

/** Without a status, no answer came. */
class Failure extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

async function call(path, timeoutMs, request) {
  let response;
  let body;
  try {
    response = await fetch(`v1/${path}`, {
      ...request,
      headers: {
        Authorization: `Bearer ${sessionStorage.getItem(TOKEN)}`,
        "Content-Type": "application/json",
      },
      cache: "no-store",
      signal: AbortSignal.timeout(timeoutMs),
    });
    body = await response.json();
  } catch {
    throw new Failure("the daemon does not answer");
  }
  if (!response.ok) throw new Failure(body.detail, response.status);
  return body;
}

export const get = (path) => call(path, READ_TIMEOUT_MS, {});

export function post(path, body) {
  return call(path, WRITE_TIMEOUT_MS, { method: "POST", body: JSON.stringify(body) });
}
