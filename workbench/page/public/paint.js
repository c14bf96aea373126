// How cells look, one unit to a cell. What each is, and whether it is lit, is the server's word.

/** @import {Cell, Digit, Point, Word} from "../messages.js" */
import { grown, rectangle } from "./geometry.js";
import { EAST, NORTH, ON, SOUTH, WANTED, WEST, WRONG } from "./protocol.js";

/** @typedef {CanvasRenderingContext2D} Pen */

export const COLOUR = {
  ground: "#0d1117",
  grid: "#273040",
  locked: "#171e29",
  wall: "#2a3342",
  dark: "#56637a",
  lit: "#ffb648",
  glow: "#ff9a1f",
  bright: "#fff4d6",
  body: "#1b2330",
  chip: "#232c3d",
  closer: "#56d6b0",
  breaker: "#c79bff",
  wanted: "#5cc8ff",
  wrong: "#ff5566",
  text: "#e6ebf3",
  note: "#8f9bb0",
};
const WIRE = 0.2;
/** The size of type in cells, and in pixels the least to which it shrinks while a cell has room. */
const [TYPE, MOST_TYPE, LEAST_TYPE_PIXELS] = [0.6, 0.74, 13];
const FULL_TURN = 2 * Math.PI;
/** @type {[side: number, x: number, y: number][]} */
const SIDES = [[NORTH, 0, -1], [EAST, 1, 0], [SOUTH, 0, 1], [WEST, -1, 0]];

/** @param {Pen} pen @param {[Cell, number][]} cells With their lights. */
export function paintCells(pen, cells) {
  pen.lineCap = pen.lineJoin = "round";
  pen.fillStyle = COLOUR.locked;
  for (const [[x, y, kind, , , locked]] of cells) {
    if (locked && kind !== "wall") pen.fillRect(x + 0.03, y + 0.03, 0.94, 0.94);
  }
  paintWires(pen, cells);
  for (const [cell, light] of cells) {
    if (cell[2] === "wire" || cell[2] === "label") continue;
    pen.save();
    pen.translate(cell[0] + 0.5, cell[1] + 0.5);
    PARTS[cell[2]](pen, cell, light);
    pen.restore();
  }
}

/** @param {Pen} pen @param {[Cell, number][]} cells */
export function paintSquares(pen, cells) {
  for (const [[x, y, kind], light] of cells) {
    if (kind === "lamp" && light & ON) pen.fillStyle = light & WRONG ? COLOUR.wrong : COLOUR.bright;
    else if (kind === "closer" || kind === "breaker") pen.fillStyle = COLOUR[kind];
    else if (kind === "chip" || kind === "wall") pen.fillStyle = COLOUR.wall;
    else pen.fillStyle = light & ~WANTED ? COLOUR.lit : COLOUR.dark;
    pen.fillRect(x, y, 1, 1);
  }
}

/**
 * All wire is two paths, so that the glow is even.
 * @param {Pen} pen @param {[Cell, number][]} cells
 */
function paintWires(pen, cells) {
  const [dark, lit] = [new Path2D(), new Path2D()];
  for (const [[left, top, kind, joins], light] of cells) {
    const [x, y] = [left + 0.5, top + 0.5];
    const gap = kind === "closer" || kind === "breaker" || kind === "bridge" ? 0.4 : 0;
    for (const [side, across, down] of SIDES) {
      if (!(joins & side)) continue;
      const path = light & side ? lit : dark;
      path.moveTo(x + across * gap, y + down * gap);
      path.lineTo(x + across / 2, y + down / 2);
    }
    if (kind === "wire" && SIDES.filter(([side]) => joins & side).length !== 2) {
      const path = light & ON ? lit : dark;
      path.moveTo(x + 0.08, y);
      path.arc(x, y, 0.08, 0, FULL_TURN);
    }
  }
  stroke(pen, COLOUR.glow + "14", 0.8, lit);
  stroke(pen, COLOUR.glow + "2e", 0.44, lit);
  stroke(pen, COLOUR.dark, WIRE, dark);
  stroke(pen, COLOUR.lit, WIRE, lit);
}

const BOLT = new Path2D("M.07-.27-.16.05H-.02L-.07.27.16-.05H.02Z");
const ARROW = new Path2D("M-.24.2H.24L0-.2ZM-.24-.24H.24");
const UNDERPASS = new Path2D("M0-.5V.5");
const OVERPASS = new Path2D("M-.5 0H-.3C-.26-.36.26-.36.3 0H.5");

/**
 * Each paints around the origin.
 * @type {Record<string, (pen: Pen, cell: Cell, light: number) => void>}
 */
const PARTS = {
  closer: paintSwitch,
  breaker: paintSwitch,

  lamp(pen, _, light) {
    const colour = light & WRONG ? COLOUR.wrong : COLOUR.lit;
    if (light & ON) halo(pen, colour, 1.3);
    if (light & WANTED) stroke(pen, COLOUR.wanted, 0.09, disc(0.52));
    fill(pen, light & ON ? colour : light & WANTED ? "#1d4460" : COLOUR.body, disc(0.38));
    stroke(pen, light & ON ? colour : COLOUR.dark, 0.07, disc(0.38));
    if (!(light & WRONG)) fill(pen, light & ON ? COLOUR.bright : "#ffffff12", disc(0.25));
  },

  power(pen) {
    halo(pen, COLOUR.glow, 0.9);
    fill(pen, COLOUR.lit, square(0.38, 0.14));
    fill(pen, COLOUR.ground, BOLT);
  },

  diode(pen, [, , , , facing], light) {
    const [, behind] = turnToFace(pen, facing);
    const colour = light & behind ? COLOUR.bright : COLOUR.note;
    fill(pen, COLOUR.ground, square(0.28, 0.1));
    fill(pen, colour, ARROW);
    stroke(pen, colour, 0.09, ARROW);
  },

  bridge(pen, _, light) {
    stroke(pen, wireColour(light & (NORTH | SOUTH)), WIRE, UNDERPASS);
    pen.lineCap = "butt";
    stroke(pen, COLOUR.ground, WIRE * 2, OVERPASS);
    pen.lineCap = "round";
    stroke(pen, wireColour(light & (EAST | WEST)), WIRE, OVERPASS);
  },

  chip(pen, [, , , , outside]) {
    // Cells overlap a little inside, or seams show between them.
    const [top, right, bottom, left] = SIDES.map(([side]) => (outside & side ? 0.25 : 0.52));
    const corners = [NORTH | WEST, NORTH | EAST, SOUTH | EAST, SOUTH | WEST];
    const radii = corners.map((corner) => ((outside & corner) === corner ? 0.3 : 0));
    const body = new Path2D();
    body.roundRect(-left, -top, left + right, top + bottom, radii);
    fill(pen, COLOUR.chip, body);
  },

  wall(pen) {
    fill(pen, COLOUR.wall, square(0.16, 0.06));
  },
};

/** The coil pulls a closer's blade shut, and a breaker's open. @type {typeof PARTS.lamp} */
function paintSwitch(pen, [, , kind, , facing], light) {
  const colour = kind === "closer" ? COLOUR.closer : COLOUR.breaker;
  const [left, , right] = turnToFace(pen, facing);
  fill(pen, COLOUR.body, square(0.45, 0.16));
  if (!facing) pen.setLineDash([0.1, 0.14]);
  stroke(pen, facing ? colour + "aa" : COLOUR.wrong, 0.05, square(0.45, 0.16));
  pen.setLineDash([]);
  stroke(pen, wireColour(light & facing), 0.13, new Path2D("M-.13-.31H.13"));
  const tip = light & ON ? 0.1 : kind === "closer" ? 0.33 : -0.15;
  stroke(pen, colour, 0.11, new Path2D(`M-.3.1L${light & ON ? 0.3 : 0.16} ${tip}`));
  fill(pen, wireColour(light & left), disc(0.1, -0.3, 0.1));
  fill(pen, wireColour(light & right), disc(0.1, 0.3, 0.1));
}

/** Turns north to `facing`, and gives the sides that are then left, behind and right. */
function turnToFace(/** @type {Pen} */ pen, /** @type {number} */ facing) {
  const quarters = Math.max(0, SIDES.findIndex(([side]) => side === facing));
  pen.rotate((quarters * FULL_TURN) / 4);
  return [3, 2, 1].map((more) => SIDES[(quarters + more) % 4][0]);
}

/** @param {Pen} pen @param {Digit} digit @param {number[]} lights */
export function paintDigit(pen, { area, bars }, lights) {
  const { left, top } = area;
  for (const [colour, inset] of /** @type {const} */ ([[COLOUR.chip, 0], [COLOUR.ground, 1]])) {
    const plate = new Path2D();
    plate.roundRect(...rectangle(grown(area, -inset)), 0.3);
    fill(pen, colour, plate);
  }
  bars.forEach(([x, y, width, height], index) => {
    const [light, thickness] = [lights[index], Math.min(width, height)];
    const bar = pointedBar(left + x, top + y, width, height);
    const colour = light & WRONG ? COLOUR.wrong : COLOUR.lit;
    if (light & ON) stroke(pen, colour + "26", thickness * 0.5, bar);
    fill(pen, light & ON ? colour : light & WANTED ? "#1d4460" : COLOUR.body, bar);
    if (light & WANTED) stroke(pen, COLOUR.wanted, 0.09, bar);
  });
}

/** @param {number} x @param {number} y @param {number} width @param {number} height */
function pointedBar(x, y, width, height) {
  const tip = Math.min(width, height) / 2;
  const [across, down] = [width - 2 * tip, height - 2 * tip];
  const top = `M${x + tip} ${y}h${across}l${tip} ${tip}v${down}`;
  return new Path2D(`${top}l${-tip} ${tip}h${-across}l${-tip} ${-tip}v${-down}Z`);
}

/** @param {Pen} pen @param {Point[]} cells */
export function paintTrail(pen, cells) {
  const path = new Path2D();
  for (const [x, y] of cells) path.lineTo(x + 0.5, y + 0.5);
  pen.lineCap = pen.lineJoin = "round";
  stroke(pen, COLOUR.wanted + "aa", 2 * WIRE, path);
}

/** @param {Pen} pen @param {Word} word @param {boolean} isLit @param {number} scale */
export function paintWord(pen, { at: [x, y], width, text, role }, isLit, scale) {
  if (role === "label" || role === "loose") {
    const tag = new Path2D();
    tag.roundRect(x + 0.08, y + 0.08, width - 0.16, 0.84, 0.24);
    fill(pen, isLit ? COLOUR.lit : COLOUR.body, tag);
    if (role === "loose") pen.setLineDash([0.1, 0.18]);
    stroke(pen, wireColour(isLit), 0.06, tag);
    pen.setLineDash([]);
  }
  const isFaint = role === "note" || role === "loose";
  const colour = isFaint ? COLOUR.note : isLit ? COLOUR.ground : COLOUR.text;
  const [start, align] = role === "note" ? [x + 0.2, "left"] : [x + width / 2, "center"];
  pen.save();
  // Browsers will not set type less than a pixel high, whatever the transform.
  pen.translate(start, y + 0.53);
  pen.scale(1 / 32, 1 / 32);
  const size = 32 * Math.min(MOST_TYPE, Math.max(TYPE, LEAST_TYPE_PIXELS / scale));
  pen.font = `${role === "note" ? "italic" : "600"} ${size}px Inter, system-ui`;
  pen.textAlign = /** @type {CanvasTextAlign} */ (align);
  pen.textBaseline = "middle";
  pen.fillStyle = colour;
  pen.fillText(text, 0, 0, width * 32);
  pen.restore();
}

/** @param {number | boolean} isLit */
function wireColour(isLit) {
  return isLit ? COLOUR.lit : COLOUR.dark;
}

/** @param {Pen} pen @param {string} colour @param {number} radius */
function halo(pen, colour, radius) {
  const gradient = pen.createRadialGradient(0, 0, 0.25, 0, 0, radius);
  gradient.addColorStop(0, colour + "99");
  gradient.addColorStop(0.4, colour + "2a");
  gradient.addColorStop(1, colour + "00");
  fill(pen, gradient, disc(radius));
}

/** @param {number} radius */
export function disc(radius, x = 0, y = 0) {
  const path = new Path2D();
  path.arc(x, y, radius, 0, FULL_TURN);
  return path;
}

/** @param {number} half @param {number} corner */
function square(half, corner) {
  const path = new Path2D();
  path.roundRect(-half, -half, 2 * half, 2 * half, corner);
  return path;
}

/** @param {Pen} pen @param {string | CanvasGradient} style @param {Path2D} path */
export function fill(pen, style, path) {
  pen.fillStyle = style;
  pen.fill(path);
}

/** @param {Pen} pen @param {string} colour @param {number} width @param {Path2D} path */
export function stroke(pen, colour, width, path) {
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.stroke(path);
}
