// relayc's WebAssembly, and all that it needs from outside. See `workbench/web`.

/**
 * @typedef {{type: "frame", update: string | null, pause: number}
 *   | {type: "wrote", path: string, text: string | null}
 *   | {type: "answer", answer: unknown}
 *   | {type: "stopped", text: string}} Message
 * @typedef {{memory: WebAssembly.Memory, __indirect_function_table: WebAssembly.Table,
 *   room: (length: number) => number, put: (name: number, isThere: boolean) => void,
 *   obey: () => void}} Exports
 */

/** @param {BufferSource} code @param {(message: Message) => void} hear */
export async function load(code, hear) {
  const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];
  /** Places in the table whose code has been dropped. @type {number[]} */
  const free = [];
  /** An address comes as a signed number. @param {number} start @param {number} length */
  const bytes = (start, length) => new Uint8Array(exports.memory.buffer, start >>> 0, length);

  const relayc = {
    milliseconds: () => performance.now(),
    /** @param {number} start @param {number} length */
    hear: (start, length) => hear(JSON.parse(decoder.decode(bytes(start, length)))),
    /**
     * Without this code the engine is slower, and as exact.
     * @param {number} start @param {number} length
     */
    link(start, length) {
      const { memory, __indirect_function_table: table } = exports;
      try {
        const module = new WebAssembly.Module(bytes(start, length).slice());
        const { run } = new WebAssembly.Instance(module, { relayc: { memory } }).exports;
        const place = free.pop() ?? table.grow(1);
        table.set(place, run);
        return place;
      } catch (error) {
        console.error(error);
        return 0;
      }
    },
    /** @param {number} place */
    unlink(place) {
      exports.__indirect_function_table.set(place, null);
      free.push(place);
    },
  };
  const { instance } = await WebAssembly.instantiate(code, { relayc });
  const exports = /** @type {Exports} */ (instance.exports);

  /** @param {Uint8Array} first @param {Uint8Array} second */
  function hand(first, second = new Uint8Array()) {
    const length = first.length + second.length;
    const room = bytes(exports.room(length), length);
    room.set(first);
    room.set(second, first.length);
  }

  return {
    /** @param {string} path @param {Uint8Array | null} contents */
    put(path, contents) {
      const name = encoder.encode(path);
      hand(name, contents ?? undefined);
      exports.put(name.length, contents !== null);
    },
    /** @param {object} command */
    obey(command) {
      hand(encoder.encode(JSON.stringify(command)));
      exports.obey();
    },
  };
}
