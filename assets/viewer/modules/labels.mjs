// Names for the marks of the midsagittal view, each where it covers the least.
// A box is [left, top, right, bottom], in pixels.

import { textWidth } from "./pens.mjs";
import { clamp } from "./utterance.mjs";

const HALF_LINE = 6;
const MARK_RADIUS = 6;
const DIRECTIONS = [[1, -1], [1, 1], [-1, -1], [-1, 1], [0, -1], [0, 1], [1, 0], [-1, 0]];
const NEAR = [9, 16];
const FAR = [14, 24, 36, 50, 66, 84];
// Against one for each pixel of distance from the mark.
const COSTS = { outside: 2000, label: 500, region: 90, line: 40 };

const overlap = (a, b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
const covered = (box, others) => others.filter((other) => overlap(box, other)).length;

function bounds(line) {
  const [x, y] = [0, 1].map((axis) => line.filter((_, i) => i % 2 === axis));
  return [Math.min(...x), Math.min(...y), Math.max(...x), Math.max(...y)];
}

// From the edge of the mark to the nearest point of its label.
function leader([x, y], box) {
  const end = [clamp(x, box[0] - 2, box[2] + 2), clamp(y, box[1] - 1, box[3] + 1)];
  const skipped = MARK_RADIUS / Math.hypot(end[0] - x, end[1] - y);
  return [x + skipped * (end[0] - x), y + skipped * (end[1] - y), ...end];
}

function places([x, y], width, gaps) {
  return gaps.flatMap((gap) =>
    DIRECTIONS.map(([across, down]) => {
      const step = gap / Math.hypot(across, down);
      const [left, middle] = [x + across * (step + width / 2) - width / 2, y + down * (step + HALF_LINE)];
      return { gap, box: [left, middle - HALF_LINE, left + width, middle + HALF_LINE] };
    }),
  );
}

// A label that is `led` keeps off the `regions` and `lines`, and a line leads from it to its mark.
export function drawLabels(pen, colours, labels, { width, height }, { regions, lines }) {
  const taken = labels.map(({ at: [x, y] }) => [x - MARK_RADIUS, y - MARK_RADIUS, x + MARK_RADIUS, y + MARK_RADIUS]);
  const shaded = regions.map(bounds);
  const strokes = lines.flatMap((line) => line.flatMap((_, i) => (i && i % 2 === 0 ? [bounds(line.slice(i - 2, i + 2))] : [])));
  for (const { text, at, bold, led } of labels) {
    const [x, y] = at;
    if (x < 0 || y < 0 || x > width || y > height) continue;
    const crossing = (box) =>
      COSTS.region * covered(box, shaded) +
      COSTS.line * Math.sign(covered(box, strokes)) +
      COSTS.region * covered(bounds(leader(at, box)), taken.slice(labels.length));
    const cost = ({ gap, box }) =>
      gap +
      COSTS.outside * (box[0] < 2 || box[1] < 2 || box[2] > width - 2 || box[3] > height - 2) +
      COSTS.label * covered(box, taken) +
      (led ? crossing(box) : 0);
    const options = places(at, textWidth(text, { bold }), led ? FAR : NEAR).map((place) => ({ ...place, cost: cost(place) }));
    const { box } = options.reduce((best, place) => (place.cost < best.cost ? place : best));
    taken.push(box);
    if (led) pen.lines([leader(at, box)], { stroke: colours.ink, width: 0.75, alpha: 0.7 });
    pen.text(text, box[0], box[1] + HALF_LINE, { fill: colours.ink, halo: colours.surface, bold });
  }
}
