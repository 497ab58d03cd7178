// The bar of buttons between the frame and the timeline, and the export menu.

import { button, el, fill } from "./dom.mjs";
import { COIL_LANES } from "./lanes.mjs";
import { saveFigure } from "./saving.mjs";
import { hasDensities } from "./utterance.mjs";

export const SPEEDS = [1, 0.5, 0.25];

const group = (label, ...buttons) =>
  el("span.control", { role: "group", "aria-label": label }, el("span.label", {}, label), el("span.segments", {}, buttons));

export class Controls {
  #toggles = [];

  constructor(viewer) {
    this.viewer = viewer;
    this.root = el("div.pv-controls");
    this.overlay = button("tool.pv-overlay", { hint: "Remove the overlaid token (Esc)", hidden: "" }, () => viewer.set({ overlay: null }));
  }

  #toggle(text, hint, pressed, changes, name = "option") {
    const node = button(name, { hint }, () => this.viewer.set(changes(this.viewer.state)), text);
    this.#toggles.push([node, pressed]);
    return node;
  }

  #flag(key, text, hint, name) {
    return this.#toggle(text, hint, (state) => state[key], (state) => ({ [key]: !state[key] }), name);
  }

  // Only what this utterance has data for.
  build({ utterance, links, look: { hints } }) {
    const { viewer } = this;
    const predicted = hasDensities(utterance);
    const coils = utterance.coils.length > 0;
    this.#toggles = [];
    const lane = ([kind, { title, hint }]) =>
      this.#toggle(title, hints[hint], ({ lanes }) => lanes.includes(kind), ({ lanes }) => ({
        lanes: lanes.includes(kind) ? lanes.filter((other) => other !== kind) : [...lanes, kind],
      }));
    const lanes = Object.entries(COIL_LANES).filter(([kind]) => (kind === "entropy" ? predicted : coils)).map(lane);
    if (links.contactPath) lanes.unshift(this.#flag("contactPath", "EPG path", hints.epg_path));
    const speed = (value) =>
      this.#toggle(`${value}×`, "Playback speed, at the same pitch (R)", (state) => state.speed === value, () => ({ speed: value }));
    const zoom = (text, label, key, act) => button("option", { "aria-label": label, hint: `${label} (${key})` }, act, text);
    this.play = button("button.pv-play", { hint: "Plays the selection, or else what is in view (Space). Shift Space plays from the cursor." }, () => viewer.togglePlay());
    this.toSelection = zoom("selection", "Zoom to the selection: drag on the timeline, or click a phone", "E", () => viewer.zoomToSelection());
    fill(
      this.root,
      el(
        "span.control",
        {},
        this.play,
        this.#flag("loop", "Loop", "Repeat until paused (L)", "button"),
        el("span.segments", { role: "group", "aria-label": "Playback speed" }, SPEEDS.map(speed)),
      ),
      group(
        "Zoom",
        zoom("+", "Zoom in", "W", () => viewer.zoom(0.5)),
        zoom("−", "Zoom out", "S", () => viewer.zoom(2)),
        this.toSelection,
        zoom("all", "Show the whole utterance", "Q", () => viewer.set({ zoom: null })),
      ),
      lanes.length > 0 && group("Lanes", ...lanes),
      coils &&
        group(
          "Mouth",
          utterance.coils[0].measured && this.#flag("trails", "trails", hints.trails),
          predicted && this.#flag("path", "path", hints.path),
          this.#flag("closeUp", "close-up", "Fill the plot with the chosen coils, or the one in focus (Z)"),
        ),
    );
  }

  draw({ state }) {
    const { selection, overlay } = state;
    for (const [node, pressed] of this.#toggles) node.ariaPressed = pressed(state);
    this.play.textContent = this.viewer.playing ? "❚❚ Pause" : "▶ Play";
    this.toSelection.disabled = !selection;
    this.overlay.hidden = !overlay;
    if (overlay) this.overlay.textContent = "✕ Overlay";
  }
}

// Each of `files` is [title, format, address, name to save it under if the server gives none].
export function exportMenu(viewers, files = []) {
  const has = (test) => viewers.every(({ utterance }) => test(utterance));
  const figures = [
    has(({ coils }) => coils.length) && ["midsagittal", "Midsagittal view"],
    has(({ epg }) => epg) && ["palatogram", "Palatogram"],
    ["timeline", "Timeline"],
  ].filter(Boolean);
  const save = (figure, title, format) => {
    const act = () => saveFigure(figure, format, viewers.map((viewer) => viewer.scene()));
    return button("option", { "aria-label": `${title} as ${format.toUpperCase()}` }, act, format.toUpperCase());
  };
  const rows = [
    ...figures.map(([figure, title]) => [title, save(figure, title, "svg"), save(figure, title, "png")]),
    ...files.map(([title, format, href, download = ""]) => [title, el("a.option", { href, download, "aria-label": `${title} as ${format}` }, format)]),
  ];
  const items = rows.map(([title, ...actions]) => el("div", {}, el("span", {}, title), actions));
  return el("details.menu.pv-export", {}, el("summary", {}, "Export"), el("div.popover", {}, items));
}
