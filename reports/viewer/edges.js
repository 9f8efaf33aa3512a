// Looks up the edges at a work, in both directions.
import { BLOCK_SPANS } from "./blocks.js";

const KEPT_BLOCKS = 16;

/** @type {Map<import("./blocks.js").Block, import("./blocks.js").Edges>} */
const decoded = new Map();

/**
 * A work is known by its first span.
 * @param {Trace} trace
 * @param {number} work
 * @returns {{kind: string, other: number, isCause: boolean, isInferred: boolean}[]}
 */
export function edgesAt({ blocks, summary }, work) {
  return blocks.flatMap((block, number) => {
    const first = number * BLOCK_SPANS;
    const [least, greatest] = block.origins();
    const holdsWork = work >= first && work < first + BLOCK_SPANS;
    if (!holdsWork && !(work >= least && work <= greatest)) return [];
    if (decoded.size > KEPT_BLOCKS) decoded.clear();
    const edges = decoded.get(block) ?? block.edges(first);
    decoded.set(block, edges);
    const found = [];
    for (let i = 0; i < edges.to.length; i++) {
      const isCause = edges.to[i] === work;
      if (!isCause && edges.from[i] !== work) continue;
      found.push({
        kind: summary.edgeKinds[edges.kind[i]],
        other: isCause ? edges.from[i] : edges.to[i],
        isCause,
        isInferred: Boolean(edges.isInferred[i]),
      });
    }
    return found;
  });
}
