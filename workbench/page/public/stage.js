// The chunks in view, and the canvas that shows them. Only those that change are repainted.

/** @import {Area, Cell, ChunkUpdate, Digit, Point, Request, Shape} from "../messages.js" */
/** @import {Pen} from "./paint.js" */
import { Camera, LEAST_SCALE } from "./camera.js";
import { element } from "./dom.js";
import { contains, grown, overlap, rectangle } from "./geometry.js";
import { Overview } from "./overview.js";
import { COLOUR, paintCells, paintDigit, paintSquares, paintTrail, paintWord } from "./paint.js";
import { CHUNK, ON } from "./protocol.js";

/** How many cells a lamp's glow spills into the next chunk. */
const SPILL = 1;
/** Pixels a cell, below which parts are plain squares. A small screen has time for smaller ones. */
const [LEAST_DETAIL, LEAST_DETAIL_OF_FEW, FEW_CELLS] = [8, 4, 10_000];
/** What can be sent and painted in a frame. A view with more shows the overview. */
const [MOST_CELLS, MOST_CHUNKS] = [120_000, 256];
const NOWHERE = { left: 0, top: 0, right: -1, bottom: -1 };

/** @typedef {{at: Point, shape: Shape, lights: number[]}} Chunk */

export class Stage {
  camera = new Camera(() => this.#moved());
  /** Paints over the board, and says if it wants another frame. @type {(pen: Pen) => boolean} */
  overlay = () => false;
  /** Called when all that has arrived is on the screen. */
  onPainted = () => {};
  /** The cells that a finger has crossed, until it is lifted. @type {Point[]} */
  trail = [];
  overview = new Overview(() => this.#send({ type: "overview" }), () => this.#repaintAll());
  #showsOverview = false;
  /** @type {Map<string, Chunk>} */
  #chunks = new Map();
  /** @type {Area[] | "all"} */
  #stale = "all";
  #watched = "";
  #isScheduled = false;
  #board = penOf("board");
  #over = penOf("overlay");
  #send;

  /** @param {(request: Request) => void} send */
  constructor(send) {
    this.#send = send;
    new ResizeObserver(() => this.#resize()).observe(this.#board.canvas);
  }

  /** @param {ChunkUpdate[]} updates */
  receive(updates) {
    for (const { at, shape, lights } of updates) {
      const known = shape ?? this.#chunks.get(String(at))?.shape;
      if (!known) continue;
      this.#chunks.set(String(at), { at, shape: known, lights });
      if (this.#stale !== "all") this.#stale.push(grown(areaOf(at), SPILL));
    }
    this.refresh();
  }

  /** @param {Area | null} bounds */
  setBounds(bounds) {
    this.camera.bounds = bounds;
    if (this.camera.scale < LEAST_SCALE) this.#moved();
  }

  outdateOverview() {
    this.overview.outdate();
    if (this.#showsOverview) this.#repaintAll();
  }

  /** @param {Point} point */
  cellAt([x, y]) {
    return this.#chunkAt(x, y)?.shape.cells.find((cell) => cell[0] === x && cell[1] === y);
  }

  /** @param {Point} point */
  wordAt([x, y]) {
    const words = this.#chunkAt(x, y)?.shape.words;
    return words?.find(({ at, width }) => at[1] === y && x >= at[0] && x < at[0] + width);
  }

  /** Paints the overlay, and whatever else is stale, in the next frame. */
  refresh() {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    requestAnimationFrame(() => this.#paint());
  }

  /** @param {number} x @param {number} y */
  #chunkAt(x, y) {
    return this.#chunks.get(String([Math.floor(x / CHUNK), Math.floor(y / CHUNK)]));
  }

  #resize() {
    const { camera } = this;
    const { clientWidth: width, clientHeight: height } = this.#board.canvas;
    for (const { canvas } of [this.#board, this.#over]) {
      canvas.width = Math.round(width * devicePixelRatio);
      canvas.height = Math.round(height * devicePixelRatio);
    }
    const growth = [width - camera.width, height - camera.height];
    [camera.width, camera.height] = [width, height];
    camera.covered = parseFloat(getComputedStyle(this.#board.canvas).scrollPaddingBottom) || 0;
    camera.pan(growth[0] / 2, growth[1] / 2);
    this.#paint();
  }

  #moved() {
    const { scale, bounds } = this.camera;
    const isFar = scale < LEAST_SCALE;
    const inView = grown(this.camera.view, SPILL);
    const cells = isFar ? bounds && overlap(inView, bounds) : inView;
    const chunks = cells && chunksOf(cells);
    const isTooMuch = cells && chunks && (size(cells) > MOST_CELLS || size(chunks) > MOST_CHUNKS);
    this.#showsOverview = isFar && Boolean(isTooMuch);
    const view = chunks && !this.#showsOverview ? chunks : NOWHERE;
    if (JSON.stringify(view) !== this.#watched) {
      this.#watched = JSON.stringify(view);
      this.#chunks.forEach(({ at }, key) => contains(view, ...at) || this.#chunks.delete(key));
      this.#send({ type: "view", chunks: view });
    }
    this.#repaintAll();
  }

  #repaintAll() {
    this.#stale = "all";
    this.refresh();
  }

  #paint() {
    this.#isScheduled = false;
    const stale = this.#stale;
    this.#stale = [];
    const isMost = stale === "all" || stale.length > this.#chunks.size / 2;
    for (const area of isMost ? [this.camera.view] : stale) this.#repaint(area);
    this.#over.reset();
    this.#aim(this.#over);
    paintTrail(this.#over, this.trail);
    if (this.overlay(this.#over)) this.refresh();
    this.onPainted();
  }

  /** @param {Pen} pen */
  #aim(pen) {
    const { x, y, scale } = this.camera;
    const zoom = scale * devicePixelRatio;
    pen.setTransform(zoom, 0, 0, zoom, -x * zoom, -y * zoom);
  }

  /** @param {Area} wanted */
  #repaint(wanted) {
    const [pen, { view, scale }] = [this.#board, this.camera];
    const area = overlap(wanted, view);
    if (!area) return;
    pen.save();
    this.#clipToPixels(area);
    this.#aim(pen);
    const around = grown(area, SPILL + 1);
    pen.fillStyle = COLOUR.ground;
    pen.fillRect(...rectangle(around));
    if (scale >= LEAST_DETAIL) paintGrid(pen, around, 1.5 / scale);
    const cells = this.#cellsIn(around);
    const isDetailed = scale >= (size(view) <= FEW_CELLS ? LEAST_DETAIL_OF_FEW : LEAST_DETAIL);
    (isDetailed ? paintCells : paintSquares)(pen, cells);
    for (const [digit, lights] of this.#digitsIn(around)) paintDigit(pen, digit, lights);
    if (isDetailed) this.#paintWords(cells);
    if (this.#showsOverview) this.overview.paint(pen, scale);
    pen.restore();
  }

  /** A clip that cut through pixels would leave a seam. @param {Area} area */
  #clipToPixels(area) {
    const { x, y, scale } = this.camera;
    const zoom = scale * devicePixelRatio;
    const [left, top, width, height] = rectangle(area);
    const clip = new Path2D();
    const corner = [Math.floor((left - x) * zoom), Math.floor((top - y) * zoom)];
    clip.rect(corner[0], corner[1], Math.ceil(width * zoom) + 1, Math.ceil(height * zoom) + 1);
    this.#board.clip(clip);
  }

  /** @param {Area} area */
  #cellsIn(area) {
    /** @type {[Cell, number][]} */
    const cells = [];
    for (const { at, shape, lights } of this.#chunks.values()) {
      if (!overlap(areaOf(at), area)) continue;
      shape.cells.forEach((cell, index) => {
        if (contains(area, cell[0], cell[1])) cells.push([cell, lights[index]]);
      });
    }
    return cells;
  }

  /** A digit that spans chunks comes with each of them. @param {Area} area */
  #digitsIn(area) {
    /** @type {Map<number, [Digit, number[]]>} */
    const digits = new Map();
    for (const { shape, lights } of this.#chunks.values()) {
      const ofBars = shape.digits.length ? lights.slice(shape.cells.length) : [];
      for (const digit of shape.digits) {
        const own = ofBars.splice(0, digit.bars.length);
        if (overlap(digit.area, area)) digits.set(digit.number, [digit, own]);
      }
    }
    return digits.values();
  }

  /** @param {[Cell, number][]} cells */
  #paintWords(cells) {
    const litLabels = cells.filter(([cell, light]) => cell[2] === "label" && light & ON);
    const lit = new Set(litLabels.map(([[x, y]]) => String(this.wordAt([x, y])?.at)));
    // A word that spans chunks comes with each of them.
    const words = [...this.#chunks.values()].flatMap(({ shape }) => {
      return shape.words.concat(...shape.digits.map(({ captions }) => captions));
    });
    for (const [key, word] of new Map(words.map((word) => [String(word.at), word]))) {
      paintWord(this.#board, word, lit.has(key), this.camera.scale);
    }
  }
}

/** @param {Pen} pen @param {Area} area @param {number} dot */
function paintGrid(pen, area, dot) {
  pen.fillStyle = COLOUR.grid;
  for (let y = area.top; y <= area.bottom; y++) {
    for (let x = area.left; x <= area.right; x++) {
      pen.fillRect(x + 0.5 - dot / 2, y + 0.5 - dot / 2, dot, dot);
    }
  }
}

/** @param {Area} area */
function size(area) {
  const [, , width, height] = rectangle(area);
  return width * height;
}

/** @param {Area} cells @returns {Area} */
function chunksOf({ left, top, right, bottom }) {
  const chunk = (/** @type {number} */ cell) => Math.floor(cell / CHUNK);
  return { left: chunk(left), top: chunk(top), right: chunk(right), bottom: chunk(bottom) };
}

/** @param {Point} chunk @returns {Area} */
function areaOf([x, y]) {
  const [left, top] = [x * CHUNK, y * CHUNK];
  return { left, top, right: left + CHUNK - 1, bottom: top + CHUNK - 1 };
}

/** @param {string} id */
function penOf(id) {
  const pen = element(id, HTMLCanvasElement).getContext("2d");
  if (!pen) throw new Error("this browser cannot draw on a canvas");
  return pen;
}
