// PicoRV32 with a program, 16 words of RAM at 0x100 and an output port at 0x200.
module system (
  input clk,
  output reg [31:0] result = 0, // The last word that the program wrote to the port.
  output reg [7:0] rounds = 0,  // How many it has written.
  output trap
);
  `include "program.vh"

  reg [1:0] age = 0;
  always @(posedge clk) age <= {age[0], 1'b1};

  wire valid;
  wire [3:0] strobes;
  wire [31:0] address, data;
  reg [31:0] ram[0:15];
  picorv32 #(.ENABLE_COUNTERS(0)) cpu (
    .clk(clk), .resetn(age[1]), .trap(trap),
    .mem_valid(valid), .mem_ready(valid), .mem_addr(address), .mem_wdata(data), .mem_wstrb(strobes),
    .mem_rdata(address[8] ? ram[address[5:2]] : instruction(address[7:2])),
    .pcpi_wr(1'b0), .pcpi_rd(32'b0), .pcpi_wait(1'b0), .pcpi_ready(1'b0), .irq(32'b0)
  );

  integer index;
  initial for (index = 0; index < 16; index = index + 1) ram[index] = 0;
  always @(posedge clk) if (valid) begin
    for (index = 0; index < 4; index = index + 1)
      if (address[8] && strobes[index]) ram[address[5:2]][8 * index +: 8] <= data[8 * index +: 8];
    if (address[9] && strobes[0]) begin
      result <= data;
      rounds <= rounds + 1;
    end
  end
endmodule

`include "picorv32.v"
