// Writes a viewer's state into the address. app/viewer/state.py reads it back.

import { withQuery } from "./requests.mjs";

const SETTLE = 250; // ms between writes: Safari refuses more than 100 in 10 s

export function stateParams(state) {
  const lanes = state.lanes.join(",") || "none";
  return {
    t: state.time?.toFixed(2),
    coil: state.coil,
    mode: state.mode,
    zoom: state.zoom?.join(","),
    sel: state.selection?.join(","),
    loop: state.loop ? 1 : null,
    speed: state.speed === 1 ? null : state.speed,
    lanes: lanes === "entropy" ? null : lanes,
    trails: state.trails ? 1 : null,
    path: state.path ? null : 0,
    epgpath: state.contactPath ? 1 : null,
    closeup: state.closeUp ? 1 : null,
    overlay: state.overlay?.name,
    shift: state.overlay?.shift,
  };
}

let pending = null;
let timer = 0;
let ours = false; // whether the address is still that of the viewer on screen

export function claim() {
  ours = true;
}

export function flush() {
  const params = pending;
  pending = null;
  if (params) Polytract.remember(params());
}

// `params` is a function, so that the latest state is written.
export function remember(params) {
  if (!ours) return;
  pending = params;
  if (timer) return;
  flush();
  timer = setTimeout(() => {
    timer = 0;
    if (pending) remember(pending);
  }, SETTLE);
}

// Whatever follows a link or copies the address must see it up to date; after Back it is too late.
for (const type of ["click", "keydown"]) window.addEventListener(type, (event) => event.repeat || flush(), true);
document.addEventListener("polytract:leave", () => ([pending, ours] = [null, false]));

const below = (base, name) => `${base}/${encodeURIComponent(name)}`;

// The addresses of one utterance's data. `source` is app/viewer/mount.py's.
export function linksOf(source, name) {
  const { analysis, routes } = source;
  const similar = (route) => (coil, frame) => withQuery(below(route, name), { analysis, coil, frame });
  return {
    utterance: (other) => withQuery(below(routes.utterance, other), { analysis }),
    similar: similar(routes.similar),
    similarCsv: similar(routes.tokens),
    contactPath: routes.contactPath && below(routes.contactPath, name),
    file: (route) => withQuery(below(routes[route], name), { analysis }),
    page: (other, params, route = "page") => Polytract.withParams(below(routes[route], other), { ...source.filters, ...params }),
  };
}
