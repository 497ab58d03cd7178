// Outlines of a 2-D Gaussian mixture at the log densities that Python worked out for its regions.

const CELLS_PER_DEVIATION = 2.5;
const MAX_CELLS = 96;
const FAINT = 5.5; // nats below the outer level at which a component's tail is dropped

// The mixture's components, each with the box outside which it adds nothing visible.
function components({ offsets, weights, means, covariances, shape }, frame, level) {
  const found = [];
  for (let k = offsets[frame]; k < offsets[frame + 1]; k++) {
    const at = 3 * shape[k];
    const [xx, xy, yy] = [covariances[at], covariances[at + 1], covariances[at + 2]];
    const determinant = xx * yy - xy * xy;
    const peak = Math.log(weights[k] / (2 * Math.PI * Math.sqrt(determinant)));
    if (!(peak > level - FAINT)) continue;
    const reach = Math.sqrt(2 * (peak - level + FAINT));
    const middle = (xx + yy) / 2;
    found.push({
      peak,
      x: means[2 * k],
      y: means[2 * k + 1],
      a: -yy / (2 * determinant),
      b: xy / determinant,
      c: -xx / (2 * determinant),
      reachX: reach * Math.sqrt(xx),
      reachY: reach * Math.sqrt(yy),
      narrowest: Math.sqrt(middle - Math.sqrt(Math.max(middle * middle - determinant, 0))),
    });
  }
  return found;
}

function axis(parts, centre, reach, narrowest, detail) {
  const start = Math.min(...parts.map((part) => part[centre] - part[reach]));
  const end = Math.max(...parts.map((part) => part[centre] + part[reach]));
  const step = Math.max(narrowest / CELLS_PER_DEVIATION, (end - start) / MAX_CELLS) / detail;
  // An empty border closes every outline.
  return { start: start - step, step, count: Math.ceil((end - start) / step) + 3 };
}

function evaluate(parts, across, up) {
  const values = new Float64Array(across.count * up.count);
  const span = ({ start, step }, centre, reach) => [
    Math.max(Math.ceil((centre - reach - start) / step), 1),
    Math.floor((centre + reach - start) / step),
  ];
  for (const { peak, x, y, a, b, c, reachX, reachY } of parts) {
    const [left, right] = span(across, x, reachX);
    const [bottom, top] = span(up, y, reachY);
    for (let j = bottom; j <= top; j++) {
      const dy = up.start + j * up.step - y;
      for (let i = left; i <= right; i++) {
        const dx = across.start + i * across.step - x;
        values[j * across.count + i] += Math.exp(peak + a * dx * dx + b * dx * dy + c * dy * dy);
      }
    }
  }
  return values;
}

// Marching squares. An edge is numbered 2 × its first node, plus 1 if it runs upwards.
function outlines(values, across, up, level) {
  const [threshold, width] = [Math.exp(level), across.count];
  const next = new Map();
  for (let node = 0; node < values.length - width - 1; node++) {
    const corners =
      (values[node] > threshold) |
      ((values[node + 1] > threshold) << 1) |
      ((values[node + width + 1] > threshold) << 2) |
      ((values[node + width] > threshold) << 3);
    if (corners === 0 || corners === 15) continue;
    const edges = [2 * node, 2 * node + 3, 2 * (node + width), 2 * node + 1];
    const inside = (corner) => (corners >> corner % 4) & 1;
    for (let side = 0; side < 4; side++) {
      if (!inside(side) || inside(side + 1)) continue;
      let exit = side + 1;
      while (!inside(exit + 1)) exit++;
      next.set(edges[side], edges[exit % 4]);
    }
  }
  const logAt = (node) => Math.max(Math.log(values[node]), level - FAINT);
  const loops = [];
  for (let edge of next.keys()) {
    const loop = [];
    while (next.has(edge)) {
      const [node, upwards] = [edge >> 1, edge & 1];
      const [from, to] = [logAt(node), logAt(node + (upwards ? width : 1))];
      const along = (level - from) / (to - from);
      loop.push(
        across.start + ((node % width) + (upwards ? 0 : along)) * across.step,
        up.start + (Math.floor(node / width) + (upwards ? along : 0)) * up.step,
      );
      const following = next.get(edge);
      next.delete(edge);
      edge = following;
    }
    loops.push(loop);
  }
  return loops;
}

// For each region (50%, then 90%), its closed outlines in mm. `detail` makes the grid finer.
export function regionOutlines(coil, frame, detail) {
  const levels = [...coil.levels.subarray(2 * frame, 2 * frame + 2)];
  const parts = components(coil.density, frame, levels[1]);
  if (!parts.length) return [[], []];
  const narrowest = Math.min(...parts.map((part) => part.narrowest));
  const across = axis(parts, "x", "reachX", narrowest, detail);
  const up = axis(parts, "y", "reachY", narrowest, detail);
  const values = evaluate(parts, across, up);
  return levels.map((level) => outlines(values, across, up, level));
}
