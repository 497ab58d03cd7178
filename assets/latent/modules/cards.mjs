// A row of small pictures of one frame: what was given, the truth, the mean, and each mode.

import { counted, fixed } from "../../viewer/modules/dom.mjs";
import { drawContacts } from "../../viewer/modules/palatogram.mjs";
import { pointAt } from "../../viewer/modules/utterance.mjs";

const SIZES = { epg: [128, 128], ema: [176, 128] };
const [GAP, ABOVE, BELOW, LINE] = [22, 26, 40, 15];
const BEFORE_MODES = 3;

export function layOutCards(width, articulation) {
  const [across, down] = SIZES[articulation];
  const count = Math.max(Math.floor((width + GAP) / (across + GAP)), BEFORE_MODES + 2);
  const first = { left: 0, top: ABOVE, width: across, height: down };
  return { count, height: ABOVE + down + BELOW, first, lastLeft: (count - 1) * (across + GAP) };
}

const chance = (probability) => `${fixed(100 * probability, probability < 0.095 ? 1 : 0)}%`;

// How many modes are shown at a time.
export const pageSize = (modes, count) => count - BEFORE_MODES - (modes.length > count - BEFORE_MODES ? 1 : 0);

// At most `count`, with the modes from `first` on. The last card sums up those left out.
export function cardsOf({ truth, known, mean, modes, pathRank }, { articulation }, count, first) {
  const hidden = [...known.keys()].filter((i) => !known[i]);
  const measured = hidden.filter((i) => !Number.isNaN(truth[i]));
  const error = (values) => measured.reduce((sum, i) => sum + (values[i] - truth[i]) ** 2, 0);
  const [unit, squared] = articulation === "ema" ? [" mm", " mm²"] : ["", ""];
  const errorLine = (values) => (measured.length ? [`error ${fixed(error(values), 2)}${squared}`] : []);
  const sensors = articulation === "ema" ? counted(hidden.length / 2, "coil") : counted(hidden.length, "contact");
  const frame = [
    { title: "Given", lines: [`${sensors} hidden`], given: true },
    { title: "Truth", lines: [], values: truth, truth: true },
  ];
  if (!hidden.length) return [...frame, { title: "", lines: [], remark: ["Nothing is hidden."] }];

  const least = Math.min(...modes.map(({ values }) => error(values)));
  const cards = modes.map(({ values, bars, probability }, index) => {
    const closest = modes.length > 1 && measured.length > 0 && error(values) === least;
    const spread = hidden.reduce((sum, i) => sum + bars[i], 0) / hidden.length;
    const lines = errorLine(values).map((line) => (closest ? `${line}, closest` : line));
    lines.push(`error bars ±${fixed(spread, 2)}${unit}`);
    const onPath = pathRank === index + 1;
    const title = `Mode ${index + 1} · ${chance(probability)}${onPath ? " · path" : ""}`;
    return { title, lines, values, bars, probability, closest, onPath };
  });
  const shown = cards.slice(first, first + pageSize(modes, count));
  const rest = cards.filter((card) => !shown.includes(card));
  if (rest.length) {
    const total = rest.reduce((sum, { probability }) => sum + probability, 0);
    const remark = [`${counted(rest.length, "other mode")},`, `${chance(total)} in all`];
    if (rest.some(({ closest }) => closest)) remark.push("(one is the closest)");
    if (rest.some(({ onPath }) => onPath)) remark.push("(one is on the path)");
    shown.push({ title: "", lines: [], remark, others: true });
  }
  return [...frame, { title: "Mean", lines: errorLine(mean), values: mean }, ...shown];
}

function drawPalate(pen, { width }, card, { answer, settings }, colours) {
  const onGrid = (value) => {
    const grid = new Float32Array(64);
    settings.sensors.forEach(([row, column], i) => (grid[8 * (row - 1) + (column - 1)] = value(i)));
    return grid;
  };
  const shown = (i) => card.truth || answer.known[i];
  const hidden = card.given ? onGrid((i) => !answer.known[i]) : null;
  drawContacts(pen, 0, 0, width, onGrid((i) => shown(i) && answer.truth[i]), colours, hidden);
  if (card.given || card.truth) return;
  const estimates = onGrid((i) => (shown(i) ? 0 : Math.min(Math.max(card.values[i], 0), 1)));
  drawContacts(pen, 0, 0, width, estimates, { raised: "transparent", ink: colours.accent });
}

function drawCoils(pen, { width, height }, card, { answer, settings, utterance }, colours) {
  const { coils, palate, tongue } = utterance;
  const bound = (pick, i) => pick(...coils.map(({ range }) => range[i]));
  const [left, right, low, high] = [Math.min, Math.max, Math.min, Math.max].map(bound);
  const scale = Math.min((width - 12) / (right - left), (height - 12) / (high - low));
  const place = ([x, y]) => [width / 2 + (x - (left + right) / 2) * scale, height / 2 - (y - (low + high) / 2) * scale];
  const values = card.values ?? answer.truth.map((value, i) => (answer.known[i] ? value : NaN));

  pen.rect(0.5, 0.5, width - 1, height - 1, { stroke: colours.line });
  const roof = Array.from({ length: (palate?.length ?? 0) / 2 }, (_, i) => place(pointAt(palate, i)));
  pen.lines([roof.flat()], { stroke: colours.ink });
  pen.lines([tongue.flatMap((name) => place(pointAt(values, settings.sensors.indexOf(name))))], { stroke: colours.muted });
  settings.sensors.forEach((name, i) => {
    const [[x, y], colour] = [place(pointAt(values, i)), settings.colours[name]];
    const [trueX, trueY] = place(pointAt(answer.truth, i));
    if (Number.isNaN(x)) return;
    const [across, up] = pointAt(card.bars, i).map((bar) => bar * scale);
    pen.lines([[x - across, y, x + across, y], [x, y - up, x, y + up]], { stroke: colour });
    const estimated = !card.truth && !answer.known[2 * i];
    pen.circle(x, y, 3.5, { fill: estimated ? colour : colours.surface, stroke: colour, width: 1.5 });
    if (estimated && !Number.isNaN(trueX)) pen.circle(trueX, trueY, 1.5, { fill: colours.ink });
  });
}

// `scene` has the answer, the page's settings and the utterance.
export function drawCards(pen, { first }, cards, scene, colours) {
  const { top, width, height } = first;
  const draw = scene.settings.articulation === "epg" ? drawPalate : drawCoils;
  cards.forEach((card, index) => {
    const left = first.left + index * (width + GAP);
    const write = (lines, from) => lines.forEach((line, i) => pen.text(line, left + 1, from + i * LINE, { fill: colours.muted, size: 12 }));
    if (card.remark) return write(card.remark, top + height / 3);
    pen.text(card.title, left + 1, top - 14, { fill: colours.ink, size: 12, bold: true });
    if (card.probability) pen.rect(left + 1, top - 5, (width - 2) * card.probability, 3, { fill: colours.accent });
    pen.within(left, top, width, height, () => draw(pen, first, card, scene, colours));
    write(card.lines, top + height + 12);
  });
}
