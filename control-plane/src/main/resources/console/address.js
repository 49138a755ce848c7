// What a page shows is in its address, so it can be shared. The fragment never reaches a server.

/** The parameters that have a value, with their question mark. */
export function query(parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value || value === 0);
  return given.length > 0 ? `?${new URLSearchParams(given)}` : "";
}

/** Such as `#/payments?q=A1001`. Users' text belongs in the parameters. */
export const address = (path, parameters = {}) => `#/${path}${query(parameters)}`;

export function current() {
  const [, path, parameters] = /^#?\/?([^?]*)(.*)$/s.exec(location.hash);
  return { path, parameters: Object.fromEntries(new URLSearchParams(parameters)) };
}

/** Going to where one is loads the page again. */
export function go(to) {
  if (location.hash === to) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = to;
}
