// Looking things up in the payload of app/viewer/payload.py.

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export const frameAt = (utterance, time) =>
  clamp(Math.round(time * utterance.frameRate), 0, utterance.frames - 1);

export const pointAt = (points, frame) => [points?.[2 * frame] ?? NaN, points?.[2 * frame + 1] ?? NaN];

export const segmentAt = (utterance, frame) => utterance.segments[utterance.segmentOf?.[frame]];

export const middleOf = ({ start, end }) => (start + end) / 2;

export const hasDensities = (utterance) => utterance.coils.some((coil) => coil.density);

export function modesAt({ modes, pathRank }, frame) {
  if (!modes) return [];
  const first = modes.offsets[frame];
  return Array.from({ length: modes.offsets[frame + 1] - first }, (_, index) => {
    const k = first + index;
    const at = 3 * modes.shape[k];
    return {
      rank: index + 1,
      weight: modes.weights[k],
      position: pointAt(modes.means, k),
      spread: [Math.sqrt(modes.covariances[at]), Math.sqrt(modes.covariances[at + 2])],
      onPath: pathRank[frame] === index,
      neighbours: modes.same?.[k] >= 0 ? { same: modes.same[k], of: modes.of, commonest: modes.commonest[k] } : null,
    };
  });
}

// [first frame, last frame] of each multimodal stretch.
export const stretchesOf = ({ stretches = [] }) =>
  Array.from({ length: stretches.length / 2 }, (_, i) => pointAt(stretches, i));

// One stop in the middle of each multimodal stretch, or of its part within `phones`.
export function multimodalStops(utterance, coils, phones) {
  const stops = coils.flatMap((coil) =>
    stretchesOf(coil).flatMap(([first, last]) => {
      const frames = Array.from({ length: last - first + 1 }, (_, i) => first + i);
      const kept = frames.filter((f) => !phones || phones.includes(segmentAt(utterance, f)?.label));
      return kept.length ? [{ frame: kept[kept.length >> 1], coil: coil.name }] : [];
    }),
  );
  return stops.sort((a, b) => a.frame - b.frame);
}

export const phoneStops = (utterance, phones) =>
  utterance.segments
    .filter(({ label }) => !phones || phones.includes(label))
    .map((segment) => ({ frame: frameAt(utterance, middleOf(segment)) }));

// The 64 contacts at a time, row by row from the front, or null outside the EPG's track.
export function contactsAt({ epg }, time) {
  const first = 64 * Math.round(time * epg.rate);
  return first < 0 || first >= epg.on.length ? null : epg.on.subarray(first, first + 64);
}
