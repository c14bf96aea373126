// Generated from src/protocol.rs by `UPDATE=1 cargo test --workspace --lib protocol`.

/**
 * Its edges belong to it.
 */
export type Area = { left: number, top: number, right: number, bottom: number, };

/**
 * Column, row, kind, the sides that join, those that it faces, and whether it is locked.
 * A switch faces its coil, a diode the way it conducts, and a cell of a chip the outside.
 */
export type Cell = [number, number, Kind, number, number, boolean];

export type ChunkUpdate = { at: Point,
/**
 * It is left out while it stays the same.
 */
shape?: Shape,
/**
 * One for each cell of the shape, and then for each bar of its digits.
 */
lights: Array<number>, };

export type Clock = { tick: number, running: boolean, speed: number, can_back: boolean, };

export type Digit = {
/**
 * Among those of the board.
 */
number: number, area: Area,
/**
 * The left, top, width and height of each, in cells from the corner of the area.
 */
bars: [[number, number, number, number], [number, number, number, number], [number, number, number, number], [number, number, number, number], [number, number, number, number], [number, number, number, number], [number, number, number, number]], captions: Array<Word>, };

export type DraftAnswer = "restore" | "discard" | "later";

export type Edit = { "action": "draw", cells: Array<Point>, } | { "action": "erase", cells: Array<Point>, } | { "action": "click", at: Point, } | { "action": "place", at: Point, part: Part, } | { "action": "label", at: Point, text: string, } | { "action": "note", at: Point, text: string, } | { "action": "clock", at: Point, name: string, timing: string, } | { "action": "remove_clock", name: string, } | { "action": "clear" } | { "action": "move", by: Point, } | { "action": "drop", at: Point, } | { "action": "turn", turn: Turn, } | { "action": "start_over" };

/**
 * A sketch of a selected part: a box with a text, or else wire to some sides.
 */
export type Figure = { area: Area, text: string | null, sides: number, };

/**
 * Whether a selection is on the board, above it for lack of room, or following the cursor.
 */
export type Hold = "landed" | "floating" | "held";

/**
 * What stands between the board and its file.
 */
export type Keeping = { offer: Offer | null, warning: string | null, };

export type Kind = "wire" | "bridge" | "power" | "lamp" | "closer" | "breaker" | "diode" | "label" | "chip" | "wall";

export type Lesson = { number: number, paragraphs: Array<string>, goal: string, chip: string, solutions: Array<Solution>,
/**
 * Those on the board of which a better one has been made since.
 */
older_chips: Array<string>, };

export type LevelEntry = { title: string, best: Score | null, has_draft: boolean, };

export type Mark = { area: Area, error: boolean, };

/**
 * Of a draft that an earlier start has left.
 */
export type Offer = { name: string,
/**
 * The file has changed since.
 */
is_outdated: boolean,
/**
 * How many more drafts there are.
 */
others: number, };

/**
 * A picture of the whole board, with `step` cells along the side of a pixel.
 */
export type Overview = { corner: Point, step: number, width: number,
/**
 * Row by row: `0` is empty, `1` dark, `2` lit, and `3` a lit lamp.
 */
pixels: string, };

/**
 * What a level may allow.
 */
export type Part = "wire" | "bridge" | "switch" | "lamp" | "power" | "diode" | "label" | "chip";

/**
 * What a level's test is doing on the board, unless it simply goes round.
 */
export type Playing = "lead_up" | "case" | "stopped";

/**
 * What arrives has 32 bits, so that no sum or area overflows.
 */
export type Point = [x: number, y: number];

export type Port = { name: string, lit: Array<boolean>, set: Array<boolean>, wanted: Array<boolean> | null, };

export type Problem = { at: Point | null, message: string, help: string | null, error: boolean, };

/**
 * What a chip does.
 */
export type Purpose = { chip: string, text: string, };

/**
 * For the one page that asked.
 */
export type Reply = { "type": "overview", overview: Overview, } | { "type": "notice", text: string, } | { "type": "purposes", purposes: Array<Purpose>, } | { "type": "conflict", text: string, } | { "type": "copied", text: string, };

export type Request = { "type": "view", chunks: Area, } | { "type": "overview" } | { "type": "edit", edit: Edit, continues: boolean, } | { "type": "undo" } | { "type": "redo" } | { "type": "run", running: boolean, } | { "type": "speed", speed: number, } | { "type": "step" } | { "type": "back" } | { "type": "rewind" } | { "type": "replay" } | { "type": "toggle", port: string, bit: number, } | { "type": "click_label", at: Point, } | { "type": "pick", at: Point | null, } | { "type": "select", frame: Area | null, } | { "type": "copy" } | { "type": "paste", text: string, } | { "type": "purposes" } | { "type": "take_chip", name: string, } | { "type": "save_chip", name: string, } | { "type": "save" } | { "type": "save_copy" } | { "type": "reload" } | { "type": "answer_draft", answer: DraftAnswer, } | { "type": "gesture", is_under_way: boolean, } | { "type": "renew_chips" } | { "type": "open_level", number: number, } | { "type": "open_solution", fingerprint: string, };

export type Role = "label" | "loose" | "note" | "chip";

/**
 * Fewer relays is better, and then fewer ticks.
 */
export type Score = {
/**
 * The switches, with those inside chips.
 */
relays: number,
/**
 * That the level's tests took.
 */
ticks: number, };

export type Selection = { frame: Area,
/**
 * The cell by which it hangs from the cursor.
 */
centre: Point, hold: Hold, figures: Array<Figure>,
/**
 * Its parts that have no room where it is.
 */
blocked: Array<Area>,
/**
 * Where they are on the board until it lands again.
 */
home: Array<Area>, };

export type Setting = { title: string, lesson: Lesson | null, levels: Array<LevelEntry>, parts: Array<Part>, chips: Array<string>, saves_itself: boolean, };

/**
 * All of a chunk that does not change from tick to tick.
 */
export type Shape = { cells: Array<Cell>, words: Array<Word>, digits: Array<Digit>, };

export type Solution = { score: Score, fingerprint: string, };

export type Status = { bounds: Area | null,
/**
 * How many boards were opened before this one, so that a new one is known.
 */
opened: number, playing: Playing | null, saved: boolean, can_undo: boolean, can_redo: boolean, selection: Selection | null,
/**
 * Each name with its timing.
 */
clocks: Array<[string, string]>, relays: number, problems: Array<Problem>,
/**
 * Of the unlisted problems too.
 */
marks: Array<Mark>, unlisted: Unlisted | null, };

/**
 * The path of power to a cell, or each way by which it could come.
 */
export type Trace = { from: Point, powered: boolean,
/**
 * From the source on. There are several where equal labels carry the power.
 */
runs: Array<Array<Point>>,
/**
 * Open switches, diodes that block, labels that are off, and chips that hold any such.
 */
gaps: Array<Area>,
/**
 * Those that a way goes through.
 */
chips: Array<Area>, caption: string, };

export type Turn = "rotate" | "mirror";

/**
 * The problems for which the list has no room.
 */
export type Unlisted = { count: number,
/**
 * If not, there are more than that.
 */
is_exact: boolean, };

/**
 * All that a page is ever sent. Each optional part is left out while it stays the same.
 */
export type Update = {
/**
 * How many of its requests have been dealt with.
 */
answered: number, chunks: Array<ChunkUpdate>, replies: Array<Reply>, setting?: Setting, status?: Status, keeping?: Keeping, clock?: Clock, ports?: Array<Port>, verdict?: Verdict, trace?: Trace | null, };

export type Verdict = { "state": "none" } | { "state": "waiting" } | { "state": "failed", reason: string, } | { "state": "solved", score: Score, is_new: boolean, };

export type Word = { at: Point, width: number, text: string, role: Role, };
