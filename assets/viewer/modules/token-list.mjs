// "Is this mode real?": the recorded tokens that sound like the frame and lie in the chosen mode.

import { button, counted, el, fixed, refill } from "./dom.mjs";
import { modesAt } from "./utterance.mjs";

function summary({ similar, state, focus, frame }) {
  const within = (rank) => similar.filter((token) => token.mode === rank).length;
  const others = modesAt(focus, frame).filter(({ rank }) => rank !== state.mode);
  const elsewhere = [...others.map(({ rank }) => `${within(rank)} in mode ${rank}`), `${within(null)} outside`];
  return [
    el("strong", {}, `${within(state.mode)} of the ${counted(similar.length, "token")}`),
    ` that sound most like this frame lie in this mode; ${elsewhere.join(", ")}.`,
  ];
}

function tokenRow(token, { state }, viewer) {
  const { utterance, time, ipa, before, after, text } = token;
  const shift = +(time - state.time).toFixed(2);
  const overlaid = state.overlay?.name === utterance && state.overlay.shift === shift;
  const place = `${utterance} at ${fixed(time, 2)} s`;
  const toggle = () => viewer.set({ overlay: overlaid ? null : { name: utterance, shift } });
  return el(
    "li",
    {},
    button("tool", { "aria-label": `Play ${place}`, "data-focus": `play ${place}` }, () => viewer.playToken(token), "▶"),
    ipa && el("span.pv-context", {}, before, el("strong", {}, ipa), after),
    el("a", { href: viewer.links.page(utterance, { t: time.toFixed(2), coil: state.coil }), hint: text || null }, utterance),
    el("span.note", {}, `${fixed(time, 2)} s`),
    button("option", { "aria-pressed": overlaid, "data-focus": place }, toggle, "Overlay"),
  );
}

export function drawTokenList(root, scene, viewer) {
  const { state, focus, similar, look } = scene;
  root.hidden = !(state.mode && focus);
  if (root.hidden) return;
  const tokens = similar?.filter((token) => token.mode === state.mode) ?? [];
  const csv = viewer.links.similarCsv(focus.name, scene.frame);
  const scrolled = root.querySelector("ol")?.scrollTop ?? 0;
  const list = el("ol", {}, tokens.map((token) => tokenRow(token, scene, viewer)));
  refill(
    root,
    el(
      "header",
      {},
      el("h3.term", { hint: look.hints.similar }, `Tokens in ${focus.name} mode ${state.mode}`),
      el("a.tool", { href: csv, download: "" }, "CSV"),
      button("tool", { "data-focus": "close" }, () => viewer.set({ mode: null }), "✕ Close"),
    ),
    el("p.note", {}, similar ? summary(scene) : "Looking for tokens that sound alike…"),
    list,
  );
  list.scrollTop = scrolled;
}
