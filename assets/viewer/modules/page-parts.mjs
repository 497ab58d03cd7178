// What the pages around a viewer have in common.

import { button, el } from "./dom.mjs";

const NOTICE_MS = 5000;

export class Notice {
  root = el("p.pv-notice", { role: "status" });

  say = (text) => {
    this.root.textContent = text;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => (this.root.textContent = ""), NOTICE_MS);
  };
}

export const failure = (message) => el("div.empty", {}, el("h2", {}, "This cannot be shown"), el("p", {}, message));

const JUMPS = { multimodal: ["Multimodal", "multimodal stretch", "M"], phone: ["Phone", "filtered phone", "P"] };

export function jumper(page, kind) {
  const [label, target, key] = JUMPS[kind];
  const arrow = (direction, text, word, keys) => {
    const description = `${word} ${target}`;
    return button("option", { "aria-label": description, hint: `${description} (${keys})` }, () => page.jump(kind, direction), text);
  };
  const arrows = [arrow(-1, "‹", "Previous", `Shift ${key}`), arrow(1, "›", "Next", key)];
  return el("span.control.pv-jumper", {}, el("span.label", {}, label), el("span.segments", {}, arrows));
}

// Stands in for the arrows where they would have nowhere to go.
export function multimodalJumper(page, sources) {
  if (sources.some(({ multimodal }) => multimodal)) return jumper(page, "multimodal");
  return el("span.note.term", { tabindex: 0, hint: sources[0].look.hints.unimodal }, "No multimodal frames");
}

export const titleOf = ({ name, text }) => el("h1", { title: text || null }, el("span.pv-stem", {}, name), text);

export const NONE_LEFT = {
  multimodal: "No more multimodal frames that way, with these filters.",
  phone: "No more phones that way, with these filters.",
};
