// The mouth from the side, lips on the left, on equal millimetre axes.

import { regionOutlines } from "./contours.mjs";
import { percent } from "./dom.mjs";
import { drawLabels } from "./labels.mjs";
import { ticks } from "./look.mjs";
import { textWidth } from "./pens.mjs";
import { frameAt, hasDensities, modesAt, pointAt } from "./utterance.mjs";

const MARGIN = { left: 50, right: 10, top: 8, bottom: 34 };
const GRID_PIXELS = 46;
const PADDING_MM = 3;
const TRAIL_SECONDS = 0.15;
const CURVE_STEPS = 12;
const PATH_DASH = [1, 4];
const OVERLAY_DASH = [6, 4];
const KEY = { line: 16, swatch: 20, gap: 14 };

function limits(utterance, { coils, focus, state }) {
  const close = (focus ? [focus] : coils).map(({ name }) => name);
  const framed = utterance.coils.filter(({ name }) => !state.closeUp || close.includes(name));
  const points = framed.flatMap(({ range: [left, right, low, high] }) => [left, low, right, high]);
  if (!state.closeUp) points.push(...(utterance.palate ?? []));
  return [0, 1].map((axis) => {
    const values = points.filter((value, i) => i % 2 === axis && !Number.isNaN(value));
    if (!values.length) values.push(0);
    return [Math.min(...values) - PADDING_MM, Math.max(...values) + PADDING_MM];
  });
}

// Catmull-Rom: a smooth line that passes through every point.
function curve(points) {
  const at = (i) => points[Math.min(Math.max(i, 0), points.length - 1)];
  const line = [];
  for (let step = 0; step <= (points.length - 1) * CURVE_STEPS; step++) {
    const [i, u] = [Math.floor(step / CURVE_STEPS), (step % CURVE_STEPS) / CURVE_STEPS];
    for (const axis of [0, 1]) {
      const [p, q, r, s] = [-1, 0, 1, 2].map((offset) => at(i + offset)[axis]);
      line.push(q + (u * (r - p + u * (2 * p - 5 * q + 4 * r - s + u * (3 * (q - r) + s - p)))) / 2);
    }
  }
  return line;
}

const known = ([x, y]) => !Number.isNaN(x + y);
const trackOf = (coil) => coil.measured ?? coil.path;

function tongueLine(utterance, frame) {
  const byName = (name) => utterance.coils.find((coil) => coil.name === name);
  const points = utterance.tongue.map((name) => pointAt(trackOf(byName(name)), frame)).filter(known);
  return points.length > 1 ? curve(points) : [];
}

function drawAxes(pen, { colours }, box, [across, up], place) {
  const [label, grid] = [{ fill: colours.muted }, []];
  const count = (length) => length / GRID_PIXELS; // the same step in mm on both axes
  for (const [value, text] of ticks(...across, count(box.width))) {
    const x = Math.round(box.x + place([value, 0])[0]) + 0.5;
    grid.push([x, box.y, x, box.y + box.height]);
    pen.text(text, x, box.y + box.height + 10, { ...label, align: "center" });
  }
  for (const [value, text] of ticks(...up, count(box.height))) {
    const y = Math.round(box.y + place([0, value])[1]) + 0.5;
    grid.push([box.x, y, box.x + box.width, y]);
    pen.text(text, box.x - 6, y, { ...label, align: "end" });
  }
  pen.lines(grid, { stroke: colours.grid });
  pen.rect(box.x + 0.5, box.y + 0.5, box.width, box.height, { stroke: colours.line });
  const centred = { ...label, align: "center" };
  pen.text("x (mm), front to back", box.x + box.width / 2, box.y + box.height + 25, centred);
  pen.text("y (mm)", 10, box.y + box.height / 2, { ...centred, upright: true });
}

// Returns the lines that it drew.
function drawAnatomy(pen, { utterance, frame, colours }, place) {
  const tongue = place(tongueLine(utterance, frame));
  pen.lines([tongue], { stroke: colours.muted, width: 11, alpha: 0.14, round: true });
  pen.lines([tongue], { stroke: colours.muted, width: 1.5, round: true });
  if (!utterance.palate) return [tongue];
  const palate = place(utterance.palate);
  const dash = utterance.palateEstimated ? [7, 4] : undefined;
  pen.lines([palate], { stroke: colours.ink, width: 2, dash, alpha: 0.75 });
  return [tongue, palate];
}

// Returns the outlines of the 90% region.
function drawRegions(pen, scene, coil, place) {
  const colour = scene.look.coils[coil.name].colour;
  const strength = scene.focus && scene.focus !== coil ? 0.55 : 1;
  const [inner, outer] = regionOutlines(coil, scene.frame, scene.detail).map((loops) => loops.map(place));
  for (const [loops, alpha, width] of [[outer, 0.13, 1], [inner, 0.27, 1.5]]) {
    pen.lines(loops, { fill: colour, alpha: alpha * strength, closed: true });
    pen.lines(loops, { stroke: colour, width, alpha: 0.9 * strength, closed: true });
  }
  return outer;
}

function drawTrails(pen, { utterance, state, look, frame }, coil, place) {
  const { colour } = look.coils[coil.name];
  const [first, last] = state.selection
    ? state.selection.map((time) => frameAt(utterance, time))
    : [frameAt(utterance, state.time - TRAIL_SECONDS), frame];
  const part = (track) => [place(track.subarray(2 * first, 2 * last + 2))];
  if (state.trails && coil.measured) pen.lines(part(coil.measured), { stroke: colour, width: 2, round: true });
  if (state.path && coil.path) {
    pen.lines(part(coil.path), { stroke: colour, width: 2, dash: PATH_DASH, round: true });
  }
}

function drawOverlay(pen, { overlay, state, coils, look, colours }, place) {
  const frame = Math.round((state.time + state.overlay.shift) * overlay.frameRate);
  pen.lines([place(tongueLine(overlay, frame))], { stroke: colours.ink, width: 1.25, dash: OVERLAY_DASH });
  for (const { name } of coils) {
    const point = pointAt(overlay.coils.find((coil) => coil.name === name).measured, frame);
    if (known(point)) square(pen, place(point), colours.surface, look.coils[name].colour);
  }
}

const square = (pen, [x, y], fill, stroke) => pen.rect(x - 4, y - 4, 8, 8, { fill, stroke, width: 2 });

function cross(pen, [x, y], arm, stroke, width) {
  pen.lines([[x - arm, y, x + arm, y], [x, y - arm, x, y + arm]], { stroke, width });
}

function drawMarks(pen, scene, place, box, obstacles) {
  const { coils, frame, look, colours, state } = scene;
  const [labels, targets] = [[], []];
  for (const coil of coils) {
    const { colour } = look.coils[coil.name];
    const modes = modesAt(coil, frame);
    const several = modes.length > 1;
    const [measured, drawn] = [coil.measured, trackOf(coil)].map((track) => pointAt(track, frame));
    if (known(measured)) pen.circle(...place(measured), 5, { fill: colour, stroke: colours.surface, width: 1.5 });
    for (const { rank, weight, position, onPath } of modes) {
      const at = place(position);
      if (state.mode === rank && scene.focus === coil) pen.circle(...at, 11, { stroke: colours.accent, width: 2 });
      if (several && onPath && state.path) pen.circle(...at, 7.5, { stroke: colours.ink, width: 1 });
      cross(pen, at, several ? 5 : 3.5, colours.ink, several ? 1.75 : 1);
      if (several) labels.push({ text: `${coil.name} mode ${rank}: ${percent(weight)}`, at, led: true });
      targets.push({ coil: coil.name, rank, at });
    }
    const anchor = known(drawn) ? drawn : modes[0]?.position;
    if (anchor) labels.unshift({ text: coil.name, at: place(anchor), bold: true });
  }
  drawLabels(pen, colours, labels, box, obstacles);
  return targets.map(({ at: [x, y], ...mode }) => ({ ...mode, x: box.x + x, y: box.y + y }));
}

function keyEntries(pen, { utterance, state, overlay, similar, colours, look, focus, coils }) {
  const { ink, muted, surface } = colours;
  const stroke = look.coils[(focus ?? coils[0]).name].colour;
  const line = (style) => (x, y) => pen.lines([[x - 8, y, x + 8, y]], { stroke: muted, width: 2, ...style });
  const patch = (alpha) => (x, y) => pen.rect(x - 6, y - 4, 12, 8, { fill: muted, alpha });
  const measured = utterance.coils.some((coil) => coil.measured);
  const predicted = hasDensities(utterance);
  const path = (x, y) => {
    line({ stroke, dash: PATH_DASH, round: true })(x, y);
    pen.circle(x, y, 4, { fill: surface, stroke: ink });
  };
  return [
    measured && ["measured", (x, y) => pen.circle(x, y, 4, { fill: muted })],
    predicted && ["mode", (x, y) => cross(pen, [x, y], 4, ink, 1.25)],
    predicted && ["50%", patch(0.55)],
    predicted && ["90% region", patch(0.2)],
    predicted && state.path && ["path", path],
    measured && state.trails && ["trail", line({ stroke })],
    utterance.tongue.length > 1 && [measured ? "tongue" : "tongue, predicted", line({ width: 4, alpha: 0.5 })],
    utterance.palate &&
      (utterance.palateEstimated
        ? ["palate, estimated", line({ stroke: ink, dash: [6, 3] })]
        : ["palate", line({ stroke: ink })]),
    similar && ["similar token", (x, y) => pen.circle(x, y, 2, { stroke: ink })],
    overlay && [overlay.name, (x, y) => square(pen, [x, y], surface, muted)],
  ].filter(Boolean);
}

// Draws the key above the plot and returns its height.
function drawKey(pen, scene, width) {
  let [x, y] = [MARGIN.left, KEY.line / 2 + 2];
  for (const [text, swatch] of keyEntries(pen, scene)) {
    const length = KEY.swatch + textWidth(text);
    if (x > MARGIN.left && x + length > width) [x, y] = [MARGIN.left, y + KEY.line];
    swatch(x + 8, y);
    pen.text(text, x + KEY.swatch, y, { fill: scene.colours.muted });
    x += length + KEY.gap;
  }
  return y + 4;
}

// Returns where each mode was drawn.
export function drawMidsagittal(pen, width, height, scene) {
  const top = drawKey(pen, scene, width) + MARGIN.top;
  const box = { x: MARGIN.left, y: top };
  [box.width, box.height] = [width - box.x - MARGIN.right, height - top - MARGIN.bottom].map(Math.floor);
  if (box.width < 20 || box.height < 20) return [];

  const extents = [scene.utterance, scene.beside ?? scene.utterance].map((utterance) => limits(utterance, scene));
  const [[left, right], [low, high]] = extents[0];
  const scale = Math.min(...extents.flatMap(([x, y]) => [box.width / (x[1] - x[0]), box.height / (y[1] - y[0])]));
  const around = (middle, pixels) => [middle - pixels / scale / 2, middle + pixels / scale / 2];
  const [across, up] = [around((left + right) / 2, box.width), around((low + high) / 2, box.height)];
  const place = (line) => Array.from(line, (value, i) => (i % 2 ? up[1] - value : value - across[0]) * scale);

  drawAxes(pen, scene, box, [across, up], place);
  let targets;
  pen.within(box.x, box.y, box.width, box.height, () => {
    const lines = drawAnatomy(pen, scene, place);
    const regions = scene.coils.flatMap((coil) => (coil.density ? drawRegions(pen, scene, coil, place) : []));
    for (const coil of scene.coils) drawTrails(pen, scene, coil, place);
    for (const { x, y, mode } of scene.similar ?? []) {
      const fill = mode === scene.state.mode ? scene.colours.ink : undefined;
      pen.circle(...place([x, y]), 2, { stroke: scene.colours.ink, fill, alpha: 0.7 });
    }
    if (scene.overlay) drawOverlay(pen, scene, place);
    targets = drawMarks(pen, scene, place, box, { regions, lines });
  });
  return targets;
}
