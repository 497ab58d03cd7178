// The lanes of the timeline. Each draws into its own box, where `x(time)` gives the pixel.
// `draw` may return evenly spaced values of its vertical scale, as text, from the top to the bottom.

import { fixed } from "./dom.mjs";
import { tinted } from "./look.mjs";
import { textWidth } from "./pens.mjs";
import { clamp, modesAt, stretchesOf } from "./utterance.mjs";

const MOST_TRACED = 3; // with more coils chosen, traces leave room for the one in focus alone

const pictures = new WeakMap();

function picture(source, colour, make) {
  if (pictures.get(source)?.colour !== colour) pictures.set(source, { colour, canvas: make() });
  return pictures.get(source).canvas;
}

function waveform(pen, { width, height, x, view }, { utterance, colours }) {
  const { samples, rate } = utterance.audio;
  const [first, last] = view.map((time) => clamp(Math.round(time * rate), 0, samples.length - 1));
  const step = Math.max((last - first) / width, 1);
  const [tops, bottoms] = [[], []];
  let loudest = 64;
  for (let at = first; at <= last; at += step) {
    let [low, high] = [Infinity, -Infinity];
    for (let i = Math.floor(at); i < Math.min(Math.floor(at + step), last + 1); i++) {
      low = Math.min(low, samples[i]);
      high = Math.max(high, samples[i]);
    }
    loudest = Math.max(loudest, high, -low);
    tops.push([x(at / rate), high]);
    bottoms.push([x(at / rate), low]);
  }
  const outline = [...tops, ...bottoms.reverse()];
  const line = outline.flatMap(([across, value]) => [across, height / 2 - (value / loudest) * (height / 2 - 2)]);
  pen.lines([line], { fill: colours.muted, stroke: colours.muted, width: 0.8, closed: true });
}

function spectrogram(pen, { height, x }, { utterance, colours }) {
  const { levels, bands, hop, top } = utterance.spectrogram;
  const columns = levels.length / bands;
  const darken = (i) => 255 * (levels[i] / 255) ** 1.5;
  const canvas = picture(levels, colours.ink, () => tinted(columns, bands, colours.ink, darken));
  const [left, band] = [x(-hop / 2), height / (bands - 1)];
  pen.image(canvas, left, -band / 2, x((columns - 0.5) * hop) - left, height + band, { smooth: true });
  const kilohertz = top / 1000;
  const steps = height > 70 ? [0.75, 0.5, 0.25] : [0.5];
  return [`${+kilohertz.toFixed(1)} kHz`, ...steps.map((step) => `${+(step * kilohertz).toFixed(1)}`), "0"];
}

function phones(pen, { width, height, x }, { utterance, colours, phones: filter }) {
  for (const { start, end, ipa, label, kind } of utterance.segments) {
    const [left, right] = [Math.max(x(start), -1), Math.min(x(end), width + 1)];
    if (right <= left) continue;
    const wanted = filter?.includes(label);
    if (wanted) {
      pen.rect(left, 0, right - left, height, { fill: colours["accent-soft"] });
      pen.rect(left, height - 3, right - left, 3, { fill: colours.accent });
    }
    pen.lines([left, right].map((edge) => [edge, 0, edge, height]), { stroke: colours.line });
    const fill = kind === "silence" ? colours.muted : colours.ink;
    const size = [14, 11].find((size) => textWidth(ipa, { size }) <= right - left + 1);
    if (size) pen.text(ipa, (left + right) / 2, height / 2 - 1, { fill, size, align: "center", bold: wanted });
  }
}

function contacts(pen, { height, x }, colours, epg) {
  const columns = epg.rows.length / 8;
  if (!columns) return;
  const shade = (i) => (255 * epg.rows[i]) / (i < columns ? 6 : 8);
  const canvas = picture(epg.rows, colours.ink, () => tinted(columns, 8, colours.ink, shade));
  const left = x(-0.5 / epg.rate);
  pen.image(canvas, left, 0, x((columns - 0.5) / epg.rate) - left, height, { smooth: false });
  return ["front", "back"];
}

function framesIn({ view }, { frameRate, frames }) {
  const first = Math.max(Math.floor(view[0] * frameRate), 0);
  const last = Math.min(Math.ceil(view[1] * frameRate), frames - 1);
  return Array.from({ length: Math.max(last - first + 1, 0) }, (_, i) => first + i);
}

// One closed shape for each unbroken run of frames in which `upper` is known.
function ribbons(frames, across, upper, lower) {
  const runs = [[]];
  for (const frame of frames) {
    if (!Number.isNaN(upper(frame))) runs.at(-1).push(frame);
    else if (runs.at(-1).length) runs.push([]);
  }
  const edge = (run, level) => run.flatMap((frame) => [across(frame), level(frame)]);
  return runs.map((run) => [...edge(run, upper), ...edge(run.toReversed(), lower)]);
}

function entropy(pen, box, { utterance, beside, colours, look }, coil) {
  const { colour } = look.coils[coil.name];
  const ends = [...utterance.entropyRange, ...(beside?.entropyRange ?? [])];
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  const across = (frame) => box.x(frame / utterance.frameRate);
  const y = (frame) => box.height - 1 - clamp((coil.entropy[frame] - low) / (high - low), 0, 1) * (box.height - 2);
  const frames = framesIn(box, utterance);
  pen.lines(ribbons(frames, across, y, () => box.height), { fill: colour, alpha: 0.16, closed: true });
  for (const [first, last] of stretchesOf(coil)) {
    const [left, length] = [across(first - 0.5), Math.max(across(last + 1) - across(first), 2)];
    pen.rect(left, 0, length, box.height, { fill: colour, alpha: 0.45 });
    pen.rect(left, box.height - 4, length, 4, { fill: colours.ink });
  }
  pen.lines([frames.flatMap((frame) => [across(frame), y(frame)])], { stroke: colour, width: 1.25 });
  return [fixed(high, 0), fixed(low, 0)];
}

// A measured value, with whatever is predicted of it. Each reader takes a frame.
function trace(pen, box, scene, coil, { read, band, path, modes, floor }) {
  const { utterance, overlay, state, colours } = scene;
  const { colour } = scene.look.coils[coil.name];
  const frames = framesIn(box, utterance);
  const other = overlay?.coils.find(({ name }) => name === coil.name);
  const overlaid = other && ((frame) => read(other, frame + Math.round(state.overlay.shift * utterance.frameRate)));
  const measured = (frame) => read(coil, frame);
  const predicted = coil.path && (state.path || !coil.measured) && path;

  let [low, high] = [floor ?? Infinity, -Infinity];
  for (const reader of [measured, overlaid, predicted, ...(band ?? [])].filter(Boolean)) {
    for (const value of frames.map(reader)) {
      if (value < low) low = value;
      if (value > high) high = value;
    }
  }
  if (high < low) return;
  [low, high] = [Math.floor(low), Math.floor(high) + 1];

  const across = (frame) => box.x(frame / utterance.frameRate);
  const y = (value) => box.height - 2 - ((value - low) / (high - low)) * (box.height - 4);
  const line = (reader) => [frames.flatMap((frame) => [across(frame), y(reader(frame))])];
  if (band) {
    const [lower, upper] = band.map((reader) => (frame) => y(reader(frame)));
    pen.lines(ribbons(frames, across, upper, lower), { fill: colour, alpha: 0.2, closed: true });
  }
  for (const frame of modes ? frames : []) {
    const found = modes(frame);
    if (found.length > 1) for (const value of found) pen.circle(across(frame), y(value), 1.3, { fill: colours.ink });
  }
  if (predicted) pen.lines(line(predicted), { stroke: colours.muted, width: 1.5, dash: [1, 3], round: true });
  if (overlaid) pen.lines(line(overlaid), { stroke: colours.ink, dash: [6, 4] });
  pen.lines(line(measured), { stroke: colour, width: 1.75 });
  return [fixed(high, 0), fixed(low, 0)];
}

const positionOf = (axis) => ({ measured }, frame) => measured?.[2 * frame + axis] ?? NaN;
const speedOf = ({ speed }, frame) => speed?.[frame] ?? NaN;

const position = (axis) => (pen, box, scene, coil) =>
  trace(pen, box, scene, coil, {
    read: positionOf(axis),
    band: coil.band && [0, 1].map((end) => (frame) => coil.band[4 * frame + 2 * axis + end]),
    path: (frame) => coil.path[2 * frame + axis],
    modes: (frame) => modesAt(coil, frame).map((mode) => mode.position[axis]),
  });

const speed = (pen, box, scene, coil) =>
  trace(pen, box, scene, coil, {
    read: speedOf,
    path: !coil.measured && ((frame) => coil.pathSpeed[frame]),
    floor: 0,
  });

// `height` is [least, preferred] in pixels. `read` gives the value shown at the cursor.
export const COIL_LANES = {
  entropy: { title: "entropy", unit: "nats", height: [15, 26], draw: entropy, hint: "entropy_lane" },
  x: { title: "x", unit: "mm", height: [28, 76], draw: position(0), read: positionOf(0), hint: "position_lane" },
  y: { title: "y", unit: "mm", height: [28, 76], draw: position(1), read: positionOf(1), hint: "position_lane" },
  speed: { title: "speed", unit: "mm/s", height: [28, 60], draw: speed, read: speedOf, hint: "speed_lane" },
};

function contactLane(epg, predicted, roomy) {
  const [title, hint] = predicted ? ["EPG path", "epg_path"] : ["EPG", "epg_lane"];
  return { title, hint, height: [24, 26 * roomy], draw: (pen, box, { colours }) => contacts(pen, box, colours, epg) };
}

export const hasTraces = ({ lanes }) => lanes.some((kind) => kind !== "entropy");

export function lanesOf({ utterance, coils, focus, state, contactPath }) {
  const roomy = coils.length ? 1 : 2.5;
  const shown = focus && hasTraces(state) && coils.length > MOST_TRACED ? [focus] : coils;
  const coilsOf = (kind) => shown.filter((coil) => kind !== "entropy" || coil.entropy);
  const kinds = Object.keys(COIL_LANES).filter((kind) => state.lanes.includes(kind));
  return [
    { title: "Waveform", height: [20, 40 * roomy], draw: waveform },
    { kind: "spectrogram", title: "Spectrogram", height: [44, 110 * roomy], draw: spectrogram },
    utterance.segments.length && { kind: "phones", title: "Phones", height: [22, 24], draw: phones },
    utterance.epg && contactLane(utterance.epg, utterance.epg.predicted, roomy),
    contactPath && contactLane(contactPath, true, roomy),
    ...kinds.flatMap((kind) => coilsOf(kind).map((coil) => ({ ...COIL_LANES[kind], kind, coil }))),
  ].filter(Boolean);
}
