// Dims the painted lanes except where the path runs, and draws the path as a line through them.
import { keyOfLayer } from "./path.js";
import { blend, pixelOf } from "./raster.js";
import { Samples } from "./row.js";
import { xOf } from "./view.js";

export const [OFF_PATH, ON_PATH, OWN_PART] = [0, 1, 2];
/** More lines from lane to lane than this would hide the lanes. */
const MAX_CROSSINGS = 120;
const MAX_PIECES_TO_JOIN = 4000;
/** About as many pixels as a label takes. */
const TEXT_WIDTH = 90;

/**
 * Raises each pixel column that a piece touches to ON_PATH or OWN_PART.
 * @param {Uint8Array} levels
 * @param {import("./path.js").PieceRows} rows
 * @param {Scale} scale
 */
export function markColumns(levels, { all, own }, scale, samples = new Samples(scale.width)) {
  for (const [row, level] of /** @type {const} */ ([
    [all, ON_PATH],
    [own, OWN_PART],
  ])) {
    row.sample(scale, samples);
    for (let x = 0; x < levels.length; x++)
      if (samples.count[x]) levels[x] = Math.max(levels[x], level);
    for (const { left, right } of samples.boxes)
      for (let x = Math.round(left); x < Math.round(right); x++)
        levels[x] = Math.max(levels[x], level);
  }
  return levels;
}

/**
 * Upright lines where the path goes from one lane to another, if they are few enough to follow.
 * @param {import("./path.js").Path} path
 * @param {import("./layout.js").Layout} layout
 * @param {Scale} scale
 */
function crossingsOf({ route }, layout, scale) {
  const { start, span } = route.pieces;
  const [first, last] = [route.pieceFrom(scale.from), route.pieceFrom(scale.to)];
  if (last - first > MAX_PIECES_TO_JOIN) return [];
  /** @type {Map<string, number>} by keyOfLayer(), or by the key of a lane for its folded layers */
  const floors = new Map();
  for (const { lane, layer, top, height } of layout.bands)
    if (lane && layer)
      for (const key of [lane.key, keyOfLayer(lane, layer.phase)]) floors.set(key, top + height);
  const floorOf = (/** @type {number} */ piece) => {
    if (!(span[piece] >= 0)) return undefined;
    const lane = layout.lanes.ofSpan(span[piece]);
    return floors.get(keyOfLayer(lane, route.trace.phaseOf(span[piece]))) ?? floors.get(lane.key);
  };
  const crossings = [];
  for (let piece = first + 1; piece <= last; piece++) {
    const [from, to] = [floorOf(piece - 1), floorOf(piece)];
    const x = Math.min(Math.round(xOf(scale, start[piece])), scale.width - 1);
    if (from && to && from !== to)
      crossings.push({ x, top: Math.min(from, to), bottom: Math.max(from, to) });
  }
  return crossings.length > MAX_CROSSINGS ? [] : crossings;
}

/**
 * Also marks the labels of the spans that it dims.
 * @param {import("./painter.js").Painter} painter
 * @param {import("./timeline.js").Timeline} timeline
 */
export function paintPaths({ raster, labels }, { paths, layout, frame, theme }) {
  const { scale, bands, scrollTop } = frame;
  const [page, ink, accent] = [theme.page, theme.ink, theme.path].map(pixelOf);
  const [tint, crossing] = [blend(accent, page, 0.25), blend(ink, page, 0.55)];
  const [levels, samples] = [new Uint8Array(scale.width), new Samples(scale.width)];
  bands.forEach((band, i) => {
    const { lane, layer } = band;
    if (!lane || !layer) return;
    const key = keyOfLayer(lane, layer.phase);
    levels.fill(OFF_PATH);
    for (const path of paths) {
      const rows = path.on(layout.lanes).get(key);
      if (rows) markColumns(levels, rows, scale, samples);
    }
    const top = band.top - scrollTop + 1;
    const bottom = top + band.height - Number(!band.isRankRow);
    const next = bands[i + 1];
    const isFloor = !(next?.lane && next.layer && keyOfLayer(next.lane, next.layer.phase) === key);
    for (let left = 0, right = 1; left < levels.length; left = right++) {
      while (levels[right] === levels[left]) right++;
      const isOwn = levels[left] === OWN_PART;
      if (levels[left] === OFF_PATH) raster.fade(left, right, top, bottom, page);
      else if (isOwn) raster.replace(left, right, top - 1, bottom, page, tint);
      if (levels[left] !== OFF_PATH && isFloor && (isOwn || !band.isRankRow))
        raster.box(left, right, bottom - (isOwn ? 3 : 2), bottom, isOwn ? accent : ink);
    }
    for (const label of labels.filter((own) => own.band === band)) {
      const behind = levels.subarray(label.left, Math.min(label.right, label.left + TEXT_WIDTH));
      label.isDimmed = 2 * behind.filter(Boolean).length < behind.length;
    }
  });
  for (const path of paths)
    for (const { x, top, bottom } of crossingsOf(path, layout, scale))
      raster.column(x, top - scrollTop - 2, bottom - scrollTop, crossing);
}
