// Paints into an array of pixels. That is far quicker than a canvas call for each of 100,000 shapes.
import { penOf } from "./dom.js";

/**
 * Where a span of each quality lets the background show through, in a tile of 8 by 8 pixels.
 * @type {Record<string, ((x: number, y: number) => boolean) | undefined>}
 */
export const PATTERNS = {
  estimated: (x, y) => (x + y) % 8 < 3,
  recovered: (x, y) => x % 4 < 2 && (y + (x & 4) / 2) % 4 < 2,
  clamped: (x, y) => (x + y) % 8 === 0 || (x - y + 8) % 8 === 0 || (x + y) % 8 === 1,
  incomplete: (_, y) => y % 4 === 2,
};

/** What is left of a pixel's four bytes when it has been shifted by two bits. */
const QUARTERS = 0x3f3f3f3f;

/**
 * A pixel from a colour written #rrggbb.
 * @param {string} colour
 */
export function pixelOf(colour) {
  const bytes = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  return new Int32Array(Uint8Array.of(...bytes, 255).buffer)[0];
}

/**
 * @param {number} over
 * @param {number} under
 * @param {number} opacity
 */
export function blend(over, under, opacity) {
  let pixel = 0;
  for (let shift = 0; shift < 32; shift += 8) {
    const [top, bottom] = [(over >>> shift) & 255, (under >>> shift) & 255];
    pixel |= Math.round(bottom + (top - bottom) * opacity) << shift;
  }
  return pixel;
}

export class Raster {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.image = new ImageData(1, 1);
    this.pixels = new Int32Array(1);
    this.width = 0;
    this.height = 0;
  }

  /**
   * Starts a picture.
   * @param {number} width
   * @param {number} height
   * @param {number} pixel
   */
  clear(width, height, pixel) {
    if (width !== this.width || height !== this.height) {
      this.width = this.canvas.width = width;
      this.height = this.canvas.height = height;
      this.image = new ImageData(width, height);
      this.pixels = new Int32Array(this.image.data.buffer);
    }
    this.pixels.fill(pixel);
  }

  /**
   * @param {number} x within the picture
   * @param {number} top
   * @param {number} bottom
   * @param {number} pixel
   */
  column(x, top, bottom, pixel) {
    const { pixels, width } = this;
    const stop = Math.min(bottom, this.height) * width;
    for (let at = Math.max(top, 0) * width + x; at < stop; at += width) pixels[at] = pixel;
  }

  /**
   * @param {number} left within the picture, like `right`
   * @param {number} right
   * @param {number} top
   * @param {number} bottom
   * @param {number} pixel
   * @param {(x: number, y: number) => boolean} [pattern] which pixels to paint, if not all
   */
  box(left, right, top, bottom, pixel, pattern) {
    const { pixels, width } = this;
    for (let y = Math.max(top, 0); y < Math.min(bottom, this.height); y++) {
      if (!pattern) pixels.fill(pixel, y * width + left, y * width + right);
      else
        for (let x = left; x < right; x++)
          if (pattern(x & 7, (y - top) & 7)) pixels[y * width + x] = pixel;
    }
  }

  /**
   * Leaves a quarter of what is painted in a box, over `page`.
   * @param {number} left
   * @param {number} right
   * @param {number} top
   * @param {number} bottom
   * @param {number} page
   */
  fade(left, right, top, bottom, page) {
    const { pixels, width } = this;
    const base = page - ((page >>> 2) & QUARTERS);
    for (let y = Math.max(top, 0); y < Math.min(bottom, this.height); y++)
      for (let at = y * width + left; at < y * width + right; at++)
        pixels[at] = base + ((pixels[at] >>> 2) & QUARTERS);
  }

  /**
   * Paints those pixels of a box that are `old`.
   * @param {number} left
   * @param {number} right
   * @param {number} top
   * @param {number} bottom
   * @param {number} old
   * @param {number} pixel
   */
  replace(left, right, top, bottom, old, pixel) {
    const { pixels, width } = this;
    for (let y = Math.max(top, 0); y < Math.min(bottom, this.height); y++)
      for (let at = y * width + left; at < y * width + right; at++)
        if (pixels[at] === old) pixels[at] = pixel;
  }

  show() {
    penOf(this.canvas).putImageData(this.image, 0, 0);
  }
}
