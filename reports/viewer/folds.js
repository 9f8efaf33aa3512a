// What state.folds holds: the keys of whatever is not in its usual shape.
//
// A lane is usually folded to its first layer, a group as its `startsOpen` says, and a layer to a
// few rows. ALL turns the usual shape of lanes and groups to open. A view's name is there once its
// first screen has been fitted to the window, so that a link shows the same in a window of any size.
import { state, update } from "./state.js";

export const ALL = "all";

/** @param {import("./lanes.js").Lane} lane */
export const keyOfBreakdown = (lane) => `${lane.key}-processes`;

/**
 * @param {Set<string>} folds
 * @param {{key: string, startsOpen?: boolean}} part a lane or a group
 */
export const isOpen = (folds, { key, startsOpen = false }) =>
  (startsOpen || folds.has(ALL)) !== folds.has(key);

/**
 * @param {Set<string>} folds
 * @param {string} key
 */
export function flip(folds, key) {
  if (!folds.delete(key)) folds.add(key);
  return folds;
}

/** @param {string} key */
export const toggleFold = (key) => update({ folds: [...flip(new Set(state.folds), key)] });
