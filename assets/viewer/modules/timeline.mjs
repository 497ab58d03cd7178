// The lanes on one time axis, and the cursor and selection that lie over them.

import { fixed } from "./dom.mjs";
import { lanesOf } from "./lanes.mjs";
import { ticks } from "./look.mjs";
import { textWidth } from "./pens.mjs";
import { clamp } from "./utterance.mjs";

export const GUTTER = 132;
const RIGHT = 10;
const AXIS = 22;

const heights = (lanes) => [0, 1].map((i) => lanes.reduce((sum, lane) => sum + lane.height[i], AXIS));

export const leastHeight = (scene) => heights(lanesOf(scene))[0];

// Lanes shrink from their preferred height towards their least, to fit `room`.
export function layOut(scene, width, room) {
  const lanes = lanesOf(scene);
  const [least, preferred] = heights(lanes);
  const give = Math.min(Math.max((room - least) / (preferred - least), 0), 1);
  let top = 0;
  const boxes = lanes.map(({ height: [low, high], ...lane }) => {
    const box = { ...lane, top, height: Math.floor(low + give * (high - low)) };
    top += box.height;
    return box;
  });
  const [from, to] = scene.view;
  const length = width - GUTTER - RIGHT;
  return {
    lanes: boxes,
    length,
    bottom: top,
    height: top + AXIS,
    x: (time) => ((time - from) / (to - from)) * length,
    timeAt: (pixel) => from + ((pixel - GUTTER) / length) * (to - from),
  };
}

function drawHeading(pen, { colours, look, focus }, { coil, kind, title, unit, top, height }, scale) {
  const middle = top + height / 2;
  const small = { fill: colours.muted, size: 10 };
  let x = 10;
  if (coil) {
    pen.rect(0, top + 1, coil === focus ? 6 : 3, height - 1, { fill: look.coils[coil.name].colour });
    pen.text(coil.name, x, middle, { fill: colours.ink, bold: true });
    x += Math.max(textWidth(coil.name, { bold: true }), 16) + 5;
  }
  // A thin lane has no room for the ends of its scale, so they join its heading.
  const inline = scale && kind === "entropy";
  const measure = inline ? ` ${scale[1]}…${scale[0]} ${unit}` : unit ? ` (${unit})` : "";
  pen.text(title + measure, x, middle, coil ? small : { ...small, size: 11 });
  if (!scale || inline) return;
  const end = { ...small, size: 9, align: "end" };
  scale.forEach((text, i) => {
    const y = top + (height * i) / (scale.length - 1);
    pen.text(text, GUTTER - 6, clamp(y, top + 5.5, top + height - 4.5), end);
    if (i > 0 && i < scale.length - 1) pen.lines([[GUTTER - 3, y + 0.5, GUTTER, y + 0.5]], { stroke: colours.muted });
  });
}

function drawTimeAxis(pen, { colours, view }, { length, bottom, x }) {
  const label = { fill: colours.muted, align: "center" };
  for (const [time, text] of ticks(...view, length / 80)) {
    const across = GUTTER + x(time);
    pen.lines([[across, bottom, across, bottom + 4]], { stroke: colours.muted });
    if (across < GUTTER + length - 6) pen.text(text, across, bottom + 11, label);
  }
  pen.text("Time (s)", 10, bottom + 11, { fill: colours.muted });
}

export function drawLanes(pen, layout, scene) {
  const { length, x } = layout;
  for (const lane of layout.lanes) {
    const { top, height } = lane;
    let scale;
    pen.within(GUTTER, top, length, height, () => {
      scale = lane.draw(pen, { width: length, height, x, view: scene.view }, scene, lane.coil);
    });
    pen.within(0, 0, GUTTER, layout.height, () => drawHeading(pen, scene, lane, scale));
    pen.lines([[0, top + height + 0.5, GUTTER + length, top + height + 0.5]], { stroke: scene.colours.grid });
  }
  pen.lines([[GUTTER + 0.5, 0, GUTTER + 0.5, layout.bottom]], { stroke: scene.colours.line });
  drawTimeAxis(pen, scene, layout);
}

export function drawCursor(pen, { lanes, length, bottom, height, x }, { state, frame, colours, view, utterance }) {
  pen.within(GUTTER, 0, length, height, () => {
    if (state.selection) {
      const [left, right] = state.selection.map(x);
      pen.rect(left, 0, right - left, bottom, { fill: colours.accent, alpha: 0.09 });
      const edges = [left, right].map((edge) => [edge, 0, edge, bottom]);
      pen.lines(edges, { stroke: colours.accent, dash: [4, 3] });
      const label = `${Math.round(1000 * (state.selection[1] - state.selection[0]))} ms`;
      const width = textWidth(label, { bold: true }) + 10;
      const middle = (Math.max(left, 0) + Math.min(right, length)) / 2;
      pen.rect(middle - width / 2, bottom + 2, width, 16, { fill: colours["accent-soft"] });
      pen.text(label, middle, bottom + 10.5, { fill: colours.ink, bold: true, align: "center" });
    }
    const at = x(state.time);
    // The line parts at the phones, since it usually stands just where a symbol does.
    const phones = lanes.find(({ kind }) => kind === "phones");
    const gap = phones ? [at, phones.top + 2, NaN, NaN, at, phones.top + phones.height - 2] : [];
    pen.lines([[at, 0, ...gap, at, bottom]], { stroke: colours.accent, width: 1.5 });
    pen.lines([[at - 5, 0, at + 5, 0, at, 6]], { fill: colours.accent, closed: true });
    const side = at > length - 70 ? -1 : 1;
    const style = { fill: colours.ink, halo: colours.surface, size: 10, align: side > 0 ? "start" : "end" };
    for (const { read, coil, unit, top } of lanes) {
      const value = read?.(coil, frame) ?? NaN;
      if (!Number.isNaN(value)) pen.text(`${fixed(value, 1)} ${unit}`, at + 5 * side, top + 8, style);
    }
    if (!state.zoom) return;
    // Where the zoomed part lies in the whole utterance.
    const [left, right] = view.map((time) => (time / utterance.duration) * length);
    pen.rect(0, height - 3, length, 3, { fill: colours.grid });
    pen.rect(left, height - 3, Math.max(right - left, 3), 3, { fill: colours.muted });
  });
}
