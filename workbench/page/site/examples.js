// The examples that the site offers, from the simplest on, and the address of any circuit.

/**
 * A file, and the options with which it runs.
 * @typedef {{file: string, top?: string, load?: string[], keys?: string, speed?: number}} Circuit
 */

const COMPUTER = "examples/computer/computer.relay";
const program = (/** @type {string} */ name) => [`memory.cells=examples/computer/programs/${name}`];

/** @type {(Circuit & {title: string, about: string})[]} */
export const EXAMPLES = [
  { title: "Start and stop", about: "A relay holds itself.", file: "examples/seal_in.relay" },
  { title: "Stairs", about: "Two switches, one light.", file: "examples/tutorial/stairs.relay" },
  { title: "Buzzer", about: "It never comes to rest.", file: "examples/buzzer.relay" },
  { title: "Gates", about: "A board to draw on.", file: "examples/boards/gates.board" },
  {
    title: "Adder",
    about: "Chips inside chips.",
    file: "examples/tutorial/adder.relay",
    top: "Ripple<8>",
  },
  { title: "Counter", about: "To 99, on two digits.", file: "examples/counter.relay", speed: 16 },
  { title: "Hoist", about: "Buttons and slow relays.", file: "examples/hoist.relay", speed: 32 },
  { title: "Watch", about: "A second is eight ticks.", file: "examples/watch.relay" },
  { title: "Life", about: "One relay a cell.", file: "examples/life.relay" },
  {
    title: "8-bit computer",
    about: "It finds the primes.",
    file: COMPUTER,
    load: program("primes.asm"),
    speed: 16_384,
  },
];

/** @param {Circuit} circuit */
export function queryOf({ file, top, load = [], keys, speed }) {
  const given = Object.entries({ file, top, keys, speed }).filter(([, it]) => it !== undefined);
  const pairs = [...given, ...load.map((it) => ["load", it])].map((pair) => pair.map(String));
  return `?${String(new URLSearchParams(pairs)).replaceAll("%2F", "/")}`;
}

/**
 * A board is drawn on, a program runs on the computer, and any other circuit is inspected.
 * @param {Circuit} circuit @returns {string}
 */
export function addressOf(circuit) {
  if (/\.asm$/i.test(circuit.file)) {
    return addressOf({ file: COMPUTER, load: [`memory.cells=${circuit.file}`], speed: 1024 });
  }
  return `${/\.board$/i.test(circuit.file) ? "draw" : "playground"}.html${queryOf(circuit)}`;
}

/** @param {string} query @returns {Circuit | null} */
export function circuitOf(query) {
  const given = new URLSearchParams(query);
  const [file, top, keys, speed] = ["file", "top", "keys", "speed"].map((it) => given.get(it));
  const known = { top: top ?? undefined, keys: keys ?? undefined, load: given.getAll("load") };
  return file
    ? { file, ...known, speed: /^\d{1,9}$/.test(speed ?? "") ? Number(speed) : undefined }
    : null;
}
