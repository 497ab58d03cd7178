// The frame under the cursor in numbers: each coil's entropy, measured position and modes.

import { button, coilTag, el, fill, fixed, percent, phoneTag, refill } from "./dom.mjs";
import { hasDensities, modesAt, pointAt, segmentAt } from "./utterance.mjs";

const pair = (point) => point.map((value) => el("span.pv-value", {}, fixed(value, 1)));

// Two ways to say one phone, or two phones that sound alike?
function neighbourNote({ utterance, frame, look }, { neighbours }) {
  if (!neighbours) return null;
  const { same, of, commonest } = neighbours;
  const own = segmentAt(utterance, frame);
  const usual = utterance.phones[commonest];
  const rest = usual && usual.label !== own.label ? `; most often /${usual.ipa}/` : "";
  return el("div.pv-neighbours", { hint: look.hints.neighbours }, `${same} of ${of} neighbours are /${own.ipa}/${rest}`);
}

function modeLine(scene, coil, mode, several, viewer) {
  const { rank, weight, position, spread } = mode;
  const chosen = scene.focus === coil && scene.state.mode === rank;
  const parts = [
    el("span.pv-rank", {}, several ? String(rank) : ""),
    el("span.pv-weight", { style: { "--share": percent(weight) } }, percent(weight)),
    ...pair(position),
  ];
  const spreads = `Spread ±${fixed(spread[0], 1)} mm in x, ±${fixed(spread[1], 1)} mm in y.`;
  const onPath = several && mode.onPath ? " The path goes through this mode." : "";
  const attributes = { "data-rank": rank, "data-focus": `${coil.name} ${rank}`, hint: spreads + onPath };
  if (!viewer.links.similar) return el("div.pv-mode", attributes, parts);
  attributes.hint += " Click for recorded tokens in it.";
  attributes["aria-label"] = `${coil.name} mode ${rank}, ${percent(weight)}: list its recorded tokens`;
  const choose = () => viewer.chooseMode(coil.name, chosen ? null : rank);
  return button("pv-mode", { ...attributes, "aria-pressed": chosen }, choose, parts, el("span.pv-more", {}, "›"));
}

function coilRow(scene, coil, viewer) {
  const { frame, look, focus } = scene;
  const modes = modesAt(coil, frame);
  const several = modes.length > 1;
  const toggle = () => viewer.set({ coil: focus === coil ? null : coil.name, mode: null });
  const name = button("pv-name", { "aria-pressed": focus === coil, "data-focus": coil.name }, toggle, coilTag(coil, look));
  const region = coil.region?.[frame];
  const inRegion = region >= 0 ? `On the edge of the ${percent(region)} region.` : null;
  const lines = modes.flatMap((mode) => [modeLine(scene, coil, mode, several, viewer), neighbourNote(scene, mode)]);
  return el(
    `tr${several ? ".pv-several" : ""}`,
    { "data-coil": coil.name, style: { "--coil": look.coils[coil.name].colour } },
    el("th", { scope: "row" }, name),
    coil.density && el("td.pv-entropy", {}, fixed(coil.entropy[frame], 2)),
    coil.measured && el("td.pv-measured", { hint: inRegion }, pair(pointAt(coil.measured, frame))),
    coil.density && el("td.pv-modes", {}, lines),
  );
}

function heading(text, unit, hint, name = "th") {
  return el(name, { scope: "col" }, el("span.term", { hint }, text), el("small", {}, unit));
}

export class FramePanel {
  constructor(viewer) {
    this.viewer = viewer;
    this.title = el("header");
    this.body = el("div.pv-frame");
  }

  draw(scene) {
    const { utterance, frame, look, coils } = scene;
    const segment = segmentAt(utterance, frame);
    const several = coils.filter((coil) => modesAt(coil, frame).length > 1).map((coil) => coil.name);
    const predicted = hasDensities(utterance);
    const paused = !utterance.speech.includes(frame);
    const finding = several.length ? `Multimodal: ${several.join(" ")}` : paused ? "Pause: not analysed" : "One mode each";
    fill(
      this.title,
      el("h2", {}, el("span.pv-time", {}, `${(frame / utterance.frameRate).toFixed(2)} s`), segment && phoneTag(segment)),
      predicted && el(`span.badge${several.length ? ".pv-found" : ""}`, { hint: look.hints.modes }, finding),
    );
    if (!coils.length) return void fill(this.body);

    const head = el(
      "tr",
      {},
      el("th", { scope: "col" }, "Coil"),
      predicted && heading("Entropy", "nats", look.hints.entropy),
      coils[0].measured && heading("Measured", "x, y (mm)", look.hints.measured, "th.pv-measured"),
      predicted && heading("Modes", "weight, x, y (mm)", `${look.hints.modes} Weight: ${look.hints.weight}`),
    );
    const rows = coils.map((coil) => coilRow(scene, coil, this.viewer));
    refill(this.body, el("table", {}, el("thead", {}, head), el("tbody", {}, rows)));
    if (!this.viewer.playing) this.#reveal(rows[coils.indexOf(scene.focus)]);
  }

  #reveal(row) {
    const hidden = row && row.getBoundingClientRect().bottom - this.body.getBoundingClientRect().bottom;
    if (hidden > 0) this.body.scrollTop += hidden;
  }
}
