// What the keys do to a viewer. app/viewer/keys.py describes them for the help overlay.

import { SPEEDS } from "./controls.mjs";
import { middleOf, multimodalStops, phoneStops, segmentAt } from "./utterance.mjs";

export const STOPS = {
  multimodal: (utterance, { coils, phones }) =>
    multimodalStops(utterance, utterance.coils.filter(({ name }) => coils.includes(name)), phones),
  phone: (utterance, { phones }) => phoneStops(utterance, phones),
};

// Moves to the next stop in this utterance, and says whether there was one.
export function jump(viewer, stops, direction) {
  const { utterance, frame } = viewer;
  const stop = direction > 0 ? stops.find((s) => s.frame > frame) : stops.findLast((s) => s.frame < frame);
  if (stop) viewer.seek(stop.frame / utterance.frameRate, { coil: stop.coil ?? viewer.state.coil });
  return Boolean(stop);
}

function stepPhone(viewer, direction) {
  const { utterance, frame } = viewer;
  const next = utterance.segments[utterance.segmentOf?.[frame] + direction];
  if (next) viewer.seek(middleOf(next));
}

function selectPhone(viewer) {
  const segment = segmentAt(viewer.utterance, viewer.frame);
  if (segment) viewer.set({ selection: [segment.start, segment.end] });
}

function nextCoil(viewer, direction) {
  const names = [null, ...viewer.coils.map(({ name }) => name)];
  const at = Math.max(names.indexOf(viewer.state.coil), 0);
  viewer.set({ coil: names.at((at + direction) % names.length), mode: null });
}

function dismiss(viewer) {
  const open = ["mode", "overlay", "selection", "coil"].find((key) => viewer.state[key]);
  if (open) viewer.set({ [open]: null });
}

// `page` gives `jump(kind, direction)` and, if it has other utterances, `turn(direction)`.
function actions(viewer, page, shift) {
  const { state, utterance } = viewer;
  const direction = shift ? -1 : 1;
  const step = (way) => (shift ? stepPhone(viewer, way) : viewer.seek((viewer.frame + way) / utterance.frameRate));
  return {
    " ": () => viewer.togglePlay(shift),
    f: () => viewer.play([0, utterance.duration]),
    arrowleft: () => step(-1),
    arrowright: () => step(1),
    arrowup: () => page.turn?.(-1),
    arrowdown: () => page.turn?.(1),
    m: () => page.jump("multimodal", direction),
    p: () => page.jump("phone", direction),
    w: () => viewer.zoom(0.5),
    s: () => viewer.zoom(2),
    a: () => viewer.pan(-0.25),
    d: () => viewer.pan(0.25),
    q: () => viewer.set({ zoom: null }),
    e: () => viewer.zoomToSelection(),
    enter: () => selectPhone(viewer),
    l: () => viewer.set({ loop: !state.loop }),
    r: () => viewer.set({ speed: SPEEDS[(SPEEDS.indexOf(state.speed) + 1) % SPEEDS.length] }),
    c: () => nextCoil(viewer, direction),
    x: () => viewer.set({ trails: !state.trails }),
    z: () => viewer.set({ closeUp: !state.closeUp }),
    escape: () => dismiss(viewer),
  };
}

export function handleKey(event, viewer, page) {
  const { target, key } = event;
  if (!viewer?.utterance || event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.closest("input, textarea, select") || document.querySelector("dialog[open]")) return;
  if (key === "Escape" && document.querySelector("details.menu[open]")) return;
  const owner = { " ": "button, summary", Enter: "button, summary, a" }[key];
  if (owner && target.closest(owner)) return;
  const act = actions(viewer, page, event.shiftKey)[key.toLowerCase()];
  if (!act) return;
  event.preventDefault();
  act();
}
