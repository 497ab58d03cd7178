// Two viewers side by side. The cursor, zoom and selection of one carry over to the other.

import { claim, linksOf, remember, stateParams } from "./address.mjs";
import { exportMenu } from "./controls.mjs";
import { button, choice, el, fill } from "./dom.mjs";
import { STOPS, jump } from "./keys.mjs";
import { NONE_LEFT, Notice, failure, jumper, multimodalJumper } from "./page-parts.mjs";
import { latestOnly, load } from "./requests.mjs";
import { hasDensities } from "./utterance.mjs";
import { Viewer } from "./viewer.mjs";

const SHARED = ["coil", "loop", "speed", "lanes", "trails", "path", "contactPath", "closeUp"];
const LINKS = {
  time: ["same time", "Both sides show the same recording."],
  phone: ["linked by phone", "The cursors keep to the same place in the same phone."],
  sound: ["linked by sound", "With no phone labels in common, the cursors keep to moments that sound alike."],
};

function interpolate(time, from, to) {
  const after = from.findIndex((anchor) => anchor > time);
  if (after <= 0) return after ? to.at(-1) : to[0];
  const along = (time - from[after - 1]) / (from[after] - from[after - 1]);
  return to[after - 1] + along * (to[after] - to[after - 1]);
}

export class ComparePage {
  #latest = latestOnly();
  #active = 0;

  constructor() {
    this.notice = new Notice();
    const onChange = (changes, viewer) => this.#changed(changes, this.viewers.indexOf(viewer));
    this.viewers = [0, 1].map(() => new Viewer({ onChange, onNotice: this.notice.say }));
    this.heads = [0, 1].map(() => el("header.pv-head"));
    this.sides = this.viewers.map((viewer, side) => {
      const activate = () => this.#activate(side);
      const node = el("div.pv-main", { onpointerdown: activate }, this.heads[side], viewer.root);
      node.addEventListener("focusin", activate);
      return node;
    });
    // One bar of controls serves both: that of the active side.
    this.viewers.forEach(({ controls }) => controls.root.remove());
    this.switches = ["Left", "Right"].map((text, side) =>
      button("option", { hint: "The side that plays, and that the keys act on (O)" }, () => this.#activate(side), text),
    );
    this.controls = el("div");
    this.head = el("header.pv-across");
    this.root = el("div.pv-page.pv-compare");
  }

  // The one that the keys act on.
  get viewer() {
    return this.viewers[this.#active];
  }

  #activate(side) {
    if (side !== this.#active) this.viewer.pause();
    this.#active = side;
    this.sides.forEach((node, i) => node.classList.toggle("pv-active", i === side));
    this.switches.forEach((node, i) => {
      node.ariaPressed = i === side;
      node.dataset.key = i === side ? "" : "o";
    });
    const { root } = this.viewer.controls;
    this.controls.replaceWith(root);
    this.controls = root;
  }

  show(config) {
    this.config = config;
    const { sides, state, lead } = config;
    const links = sides.map(({ source, name }) => linksOf(source, name));
    const loads = [config.alignment, ...sides.map(({ name }, i) => links[i].utterance(name))].map(load);
    const deliver = ([alignment, ...utterances]) => {
      this.alignment = alignment;
      const setting = (side) => ({ ...sides[side].source, links: links[side], beside: utterances[1 - side] });
      const show = (side, start) => this.viewers[side].show(utterances[side], setting(side), start);
      show(lead, state);
      const { state: settled } = this.viewers[lead];
      show(1 - lead, { ...settled, mode: null, overlay: null, ...this.#carried(settled, lead) });
      this.#activate(lead);
      this.#drawHeads();
      claim();
      if (!this.head.isConnected) fill(this.root, this.head, this.sides, this.notice.root);
    };
    return this.#latest(Promise.all(loads), deliver, (message) => fill(this.root, failure(message)));
  }

  leave() {
    this.#latest(null, () => {});
  }

  // The changes of one side as the other must make them.
  #carried(changes, side) {
    const anchors = [this.alignment.first, this.alignment.second];
    const across = (time) => interpolate(time, anchors[side], anchors[1 - side]);
    const { state } = this.viewers[side];
    const carried = Object.fromEntries(SHARED.filter((key) => key in changes).map((key) => [key, state[key]]));
    if ("time" in changes) carried.time = across(state.time);
    for (const key of ["zoom", "selection"]) if (key in changes) carried[key] = state[key]?.map(across) ?? null;
    return carried;
  }

  #changed(changes, side) {
    const [viewer, other] = [this.viewers[side], this.viewers[1 - side]];
    other.accompanying = viewer.playing;
    other.follow(this.#carried(changes, side));
    if (viewer.playing) return other.draw();
    remember(() => ({ ...stateParams(viewer.state), side: side ? "right" : null }));
  }

  // Shows one side's other speaker, analysis or utterance. What is not named follows by itself.
  #pick(side, what, value) {
    const { path, speakers, sides } = this.config;
    const [left, right] = sides.map(({ source: { speaker, analysis }, name }) => ({ speaker, analysis, utterance: name }));
    Object.assign(side ? right : left, { [what]: value });
    if (what === "speaker") Object.assign(right, { analysis: null, utterance: null });
    if (what === "speaker" && !side) {
      Object.assign(left, { analysis: null, utterance: new Map(speakers).get(value) });
      right.speaker = null;
    }
    if (what === "utterance" && !side) right.utterance = null;
    const parts = [left.speaker, left.utterance].filter(Boolean).map(encodeURIComponent);
    const pair = { analysis: left.analysis, with: right.speaker, with_analysis: right.analysis, with_utterance: right.utterance };
    // A side whose recording stays keeps its place, and the other follows it.
    const lead = what === "analysis" ? this.#active : side ? 0 : null;
    const place = lead === null ? { t: null, zoom: null, sel: null } : stateParams(this.viewers[lead].state);
    const fresh = { mode: null, overlay: null, shift: null, side: lead ? "right" : null };
    Polytract.go(Polytract.withParams([path, ...parts].join("/") + location.search, { ...pair, ...place, ...fresh }));
  }

  #drawHeads() {
    const { sides, speakers } = this.config;
    sides.forEach(({ source, name, utterances, analyses, caution }, side) => {
      const which = side ? "Right" : "Left";
      const pick = (what, options, chosen) => {
        if (options.length < 2) return chosen && el("strong", {}, chosen);
        return choice(`${which} ${what}`, options, chosen, (value) => this.#pick(side, what, value));
      };
      const plain = (names) => names.map((item) => [item, item]);
      fill(
        this.heads[side],
        pick("speaker", plain(speakers.filter(([, take]) => take || !side).map(([speaker]) => speaker)), source.speaker),
        pick("analysis", plain(analyses), source.analysis),
        pick("utterance", utterances.map(([stem, text]) => [stem, `${stem}  ${text}`]), name),
        source.synthetic && !sides[0].source.synthetic && el("span.badge.caution", { hint: source.look.hints.synthetic }, "Synthetic"),
        caution && el("span.badge.caution", { hint: source.look.hints.in_sample }, caution),
      );
    });
    const [link, hint] = LINKS[this.alignment.by];
    this.heads[0].append(el("span.note.term", { hint }, link));
    const tools = [
      sides[0].source.phones && jumper(this, "phone"),
      this.viewers.some(({ utterance }) => hasDensities(utterance)) && multimodalJumper(this, sides.map(({ source }) => source)),
      exportMenu(this.viewers),
    ];
    const switches = el("span.segments", { role: "group", "aria-label": "Active side" }, this.switches);
    fill(this.head, switches, this.controls, el("span.pv-tools", {}, tools));
  }

  turn(direction) {
    const { utterances, name } = this.config.sides[0];
    const next = utterances[utterances.findIndex(([stem]) => stem === name) + direction];
    if (next) this.#pick(0, "utterance", next[0]);
  }

  jump(kind, direction) {
    const stops = STOPS[kind](this.viewer.utterance, this.config.sides[this.#active].source);
    if (!jump(this.viewer, stops, direction)) this.notice.say(NONE_LEFT[kind]);
  }
}
