// The address is #TABLE, #HAND/STEP in a file, or #TABLE/HAND/STEP; the last two may have ?view=.

export function readAddress() {
  const [path, query] = location.hash.slice(1).split("?");
  const parts = path.split("/");
  const table = /^(-?\d{1,12})?$/.test(parts[0]) ? "" : encodeURIComponent(parts.shift());
  const [hand = 0, step = 0] = parts.map((part) => Math.trunc(Number(part)) || 0);
  return { table, hand, step, view: new URLSearchParams(query).get("view") };
}

export function addressOf({ table, hand, step = 0, view }) {
  const path = [table, hand && `${hand}/${step}`].filter(Boolean).join("/");
  return `#${path}${view ? `?${new URLSearchParams({ view })}` : ""}`;
}

/** The route of the finished hands of a table, or of the file. */
export const handsRoute = ({ table }) => (table ? `tables/${table}/hands` : "hands");

/** The route that tells `what` about a move, as the place's view may know it. */
export function moveRoute(place, what = "", query = {}) {
  const settings = new URLSearchParams({ view: place.view, ...query });
  return `${handsRoute(place)}/${place.hand}/${place.step}${what && `/${what}`}?${settings}`;
}
