// Two viewers side by side. The cursor, zoom and selection of one carry over to the other.

import { claim, linksOf, remember, stateParams } from "./address.mjs";
import { exportMenu } from "./controls.mjs";
import { button, choice, el, fill } from "./dom.mjs";
import { STOPS, jump } from "./keys.mjs";
import { NONE_LEFT, Notice, failure, jumper } from "./page-parts.mjs";
import { latestOnly, load } from "./requests.mjs";
import { hasDensities } from "./utterance.mjs";
import { Viewer } from "./viewer.mjs";

const SHARED = ["coil", "loop", "speed", "lanes", "trails", "path", "closeUp"];
const LINKS = {
  time: "The same recording, on one time axis.",
  phone: "Linked phone by phone.",
  sound: "Linked by sound, as no phone labels are shared.",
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
    this.head = el("header.pv-head.pv-across");
    this.root = el("div.pv-page.pv-compare");
  }

  // The one that the keys act on.
  get viewer() {
    return this.viewers[this.#active];
  }

  #activate(side) {
    this.#active = side;
    this.sides.forEach((node, i) => node.classList.toggle("pv-active", i === side));
  }

  show(config) {
    this.config = config;
    const { sides, state, lead } = config;
    const links = sides.map(({ source, name }) => linksOf(source, name));
    const loads = [config.alignment, ...sides.map(({ name }, i) => links[i].utterance(name))].map(load);
    const deliver = ([alignment, ...utterances]) => {
      this.alignment = alignment;
      const show = (side, start) => this.viewers[side].show(utterances[side], { ...sides[side].source, links: links[side] }, start);
      show(lead, state);
      const { state: settled, untouched } = this.viewers[lead];
      show(1 - lead, { ...settled, mode: null, overlay: null, ...this.#carried(settled, lead) });
      this.viewers[1 - lead].untouched = untouched;
      this.#activate(lead);
      this.#drawHeads();
      claim();
      if (!this.head.isConnected) fill(this.root, this.head, this.sides, this.notice.root);
    };
    this.#latest(Promise.all(loads), deliver, (message) => fill(this.root, failure(message)));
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

  #go(params) {
    const place = { t: null, zoom: null, sel: null, mode: null, overlay: null, shift: null, side: null };
    const { path, keepPlace, ...changes } = params;
    const href = (path ?? location.pathname) + location.search;
    Polytract.go(Polytract.withParams(href, { ...(keepPlace ? { mode: null } : place), ...changes }));
  }

  #drawHeads() {
    const { sides, speakers } = this.config;
    const [{ source: left, name }] = sides;
    const pathOf = (speaker, utterance) => [this.config.path, ...[speaker, utterance].filter(Boolean).map(encodeURIComponent)].join("/");
    const here = pathOf(left.speaker, name);
    const picks = [
      {
        speaker: (speaker) => ({ path: pathOf(speaker, new Map(speakers).get(speaker)), analysis: null, with: null, with_analysis: null, with_utterance: null }),
        utterance: (other) => ({ path: pathOf(left.speaker, other), with_utterance: null }),
        analysis: (analysis) => ({ path: here, analysis, with_analysis: sides[1].source.analysis, with: sides[1].source.speaker, with_utterance: sides[1].name, keepPlace: true }),
      },
      {
        speaker: (speaker) => ({ path: here, with: speaker, with_utterance: null, with_analysis: null }),
        utterance: (other) => ({ path: here, with: sides[1].source.speaker, with_analysis: sides[1].source.analysis, with_utterance: other }),
        analysis: (analysis) => ({ path: here, with: sides[1].source.speaker, with_utterance: sides[1].name, with_analysis: analysis, keepPlace: true }),
      },
    ];
    sides.forEach(({ source, name, utterances, analyses, caution }, side) => {
      const which = side ? "Right" : "Left";
      const pick = (what, options, chosen) => {
        if (options.length < 2) return chosen && el("strong", {}, chosen);
        return choice(`${which} ${what}`, options, chosen, (value) => this.#go(picks[side][what](value)));
      };
      const plain = (names) => names.map((item) => [item, item]);
      fill(
        this.heads[side],
        pick("speaker", plain(speakers.filter(([, take]) => take || !side).map(([speaker]) => speaker)), source.speaker),
        pick("analysis", plain(analyses), source.analysis),
        pick("utterance", utterances.map(([stem, text]) => [stem, `${stem}  ${text}`]), name),
        caution && el("span.badge.caution", { hint: source.look.hints.in_sample }, caution),
      );
    });
    const swap = () => this.#activate(1 - this.#active);
    fill(
      this.head,
      el("p.note", {}, `${LINKS[this.alignment.by]} The keys act on the side with the bar above it.`),
      button("button", { "data-key": "o", hint: "Make the keys act on the other side (O)" }, swap, "Other side"),
      left.phones && jumper(this, "phone", "Filtered phone", "P"),
      this.viewers.some(({ utterance }) => hasDensities(utterance)) && jumper(this, "multimodal", "Multimodal stretch", "M"),
      exportMenu(this.viewers),
    );
    this.picks = picks;
  }

  turn(direction) {
    const { utterances, name } = this.config.sides[0];
    const next = utterances[utterances.findIndex(([stem]) => stem === name) + direction];
    if (next) this.#go(this.picks[0].utterance(next[0]));
  }

  jump(kind, direction) {
    const stops = STOPS[kind](this.viewer.utterance, this.config.sides[this.#active].source);
    if (!jump(this.viewer, stops, direction)) this.notice.say(NONE_LEFT[kind]);
  }
}
