// PicoRV32 with 8 kB of RAM, which has byte enables and holds the program too. The program reads and
// writes bytes, halves and words all over it, and writes a running sum to the port at 0x2000.
module bench (input clk, output reg [31:0] sum = 0);
  `include "program.vh"
  localparam BASE = 12, BGEU = 7;

  reg [31:0] ram[0:2047];
  integer index;
  initial begin
    for (index = 0; index < 2048; index = index + 1) ram[index] = 0;
    ram[0] = immediate(ADD, SEED, ZERO, 1941);
    ram[1] = immediate(ADD, SUM, ZERO, 0);
    ram[2] = immediate(ADD, BASE, ZERO, TABLE);
    ram[3] = immediate(SLL, HIGH, BASE, 5);
    // One round, which starts with Marsaglia's xorshift.
    ram[4] = immediate(SLL, A, SEED, 13);
    ram[5] = operation(XOR, SEED, SEED, A);
    ram[6] = immediate(SRL, A, SEED, 17);
    ram[7] = operation(XOR, SEED, SEED, A);
    ram[8] = immediate(SLL, A, SEED, 5);
    ram[9] = operation(XOR, SEED, SEED, A);
    ram[10] = immediate(SRL, SLOT, SEED, 21);
    ram[11] = immediate(SLL, SLOT, SLOT, 2);
    ram[12] = branch(BGEU, SLOT, BASE, 14 - 12);
    ram[13] = operation(ADD, SLOT, SLOT, BASE);
    ram[14] = load(WORD, A, SLOT, 0);
    ram[15] = load(HALF, B, SLOT, 2);
    ram[16] = branch(BLT, SEED, A, 20 - 16);
    ram[17] = store(BYTE, SUM, SLOT, 1);
    ram[18] = store(HALF, SEED, SLOT, 2);
    ram[19] = jump(ZERO, 21 - 19);
    ram[20] = store(WORD, SUM, SLOT, 0);
    ram[21] = operation(SUB, A, A, B);
    ram[22] = operation(XOR, A, A, SEED);
    ram[23] = operation(ADD, SUM, SUM, A);
    ram[24] = store(WORD, SUM, HIGH, 0);
    ram[25] = jump(ZERO, 4 - 25);
  end

  reg [1:0] age = 0;
  reg ready = 0;
  reg [31:0] word = 0;
  wire valid;
  wire [3:0] strobes;
  wire [31:0] address, data;
  picorv32 #(.ENABLE_COUNTERS(0)) cpu (
    .clk(clk), .resetn(age[1]),
    .mem_valid(valid), .mem_ready(ready), .mem_addr(address), .mem_wdata(data), .mem_wstrb(strobes), .mem_rdata(word),
    .pcpi_wr(1'b0), .pcpi_rd(32'b0), .pcpi_wait(1'b0), .pcpi_ready(1'b0), .irq(32'b0)
  );

  wire [3:0] write = valid && !ready ? strobes : 0;
  always @(posedge clk) begin
    age <= {age[0], 1'b1};
    ready <= valid && !ready;
    word <= ram[address[12:2]];
    if (address[13]) begin
      if (write[0]) sum <= data;
    end else begin
      if (write[0]) ram[address[12:2]][7:0] <= data[7:0];
      if (write[1]) ram[address[12:2]][15:8] <= data[15:8];
      if (write[2]) ram[address[12:2]][23:16] <= data[23:16];
      if (write[3]) ram[address[12:2]][31:24] <= data[31:24];
    end
  end
endmodule

`include "picorv32.v"
