// Each round counts in 64 bits, so no state comes back. It draws a random number, updates a table
// with it, and folds what it read there into a sum, which it writes to the port.
localparam ZERO = 0, RETURN = 1, SEED = 5, SUM = 6, LOW = 7, HIGH = 8, SLOT = 9, A = 10, B = 11;
localparam ADD = 0, SLL = 1, SLTU = 3, XOR = 4, SRL = 5, AND = 7, SUB = 8;
localparam BYTE = 0, HALF = 1, WORD = 2, BLT = 4, TABLE = 'h100, PORT = 'h200;

function [31:0] instruction(input [5:0] at);
  case (at)
    0: instruction = immediate(ADD, SEED, ZERO, 1941);
    1: instruction = immediate(ADD, SUM, ZERO, 0);
    2: instruction = immediate(ADD, LOW, ZERO, 0);
    3: instruction = immediate(ADD, HIGH, ZERO, 0);
    // One round.
    4: instruction = immediate(ADD, LOW, LOW, 1);
    5: instruction = immediate(SLTU, A, LOW, 1);
    6: instruction = operation(ADD, HIGH, HIGH, A);
    7: instruction = jump(RETURN, 22 - 7);
    8: instruction = immediate(AND, SLOT, SEED, 60);
    9: instruction = load(WORD, A, SLOT, TABLE);
    10: instruction = load(HALF, B, SLOT, TABLE + 2);
    11: instruction = branch(BLT, SEED, A, 14 - 11);
    12: instruction = store(BYTE, SUM, SLOT, TABLE + 1);
    13: instruction = jump(ZERO, 15 - 13);
    14: instruction = store(WORD, SEED, SLOT, TABLE);
    15: instruction = operation(SUB, A, A, B);
    16: instruction = operation(XOR, A, A, SEED);
    17: instruction = operation(ADD, A, A, LOW);
    18: instruction = operation(XOR, A, A, HIGH);
    19: instruction = operation(ADD, SUM, SUM, A);
    20: instruction = store(WORD, SUM, ZERO, PORT);
    21: instruction = jump(ZERO, 4 - 21);
    // Marsaglia's xorshift, as a subroutine.
    22: instruction = immediate(SLL, A, SEED, 13);
    23: instruction = operation(XOR, SEED, SEED, A);
    24: instruction = immediate(SRL, A, SEED, 17);
    25: instruction = operation(XOR, SEED, SEED, A);
    26: instruction = immediate(SLL, A, SEED, 5);
    27: instruction = operation(XOR, SEED, SEED, A);
    28: instruction = jump_to(RETURN);
    default: instruction = 0;
  endcase
endfunction

// The encodings of RV32I. Jumps and branches count in instructions.
function [31:0] operation(input [3:0] kind, input [4:0] to, a, b);
  operation = {1'b0, kind[3], 5'b0, b, a, kind[2:0], to, 7'b0110011};
endfunction
function [31:0] immediate(input [2:0] kind, input [4:0] to, a, input [11:0] value);
  immediate = {value, a, kind, to, 7'b0010011};
endfunction
function [31:0] load(input [2:0] size, input [4:0] to, base, input [11:0] offset);
  load = {offset, base, size, to, 7'b0000011};
endfunction
function [31:0] store(input [2:0] size, input [4:0] from, base, input [11:0] offset);
  store = {offset[11:5], from, base, size, offset[4:0], 7'b0100011};
endfunction
function [31:0] branch(input [2:0] kind, input [4:0] a, b, input [12:2] by);
  branch = {by[12], by[10:5], b, a, kind, by[4:2], 1'b0, by[11], 7'b1100011};
endfunction
function [31:0] jump(input [4:0] link, input [20:2] by);
  jump = {by[20], by[10:2], 1'b0, by[11], by[19:12], link, 7'b1101111};
endfunction
function [31:0] jump_to(input [4:0] target);
  jump_to = {12'b0, target, 3'b0, 5'b0, 7'b1100111};
endfunction
