// A view's whole state is in its address, so any page can be bookmarked or sent to a colleague.

export function queryOf(parameters) {
  const given = Object.entries(parameters).filter(([, value]) => (value ?? "") !== "");
  const pairs = given.map(([name, value]) => `${name}=${encodeURIComponent(value)}`);
  return pairs.length > 0 ? `?${pairs.join("&")}` : "";
}

export const linkTo = (view, parameters = {}) => `#/${view}${queryOf(parameters)}`;

export function here() {
  const [, view, query] = /^#?\/?([^?]*)\??(.*)$/s.exec(location.hash);
  return { view, parameters: Object.fromEntries(new URLSearchParams(query)) };
}

/** This page, with some parameters changed. Null takes one away. */
export function linkHere(changes) {
  const { view, parameters } = here();
  return linkTo(view, { ...parameters, ...changes });
}
