// A memory on a falling, divided clock, one word of which is a clock itself.
module gated_memories (input clk, input [7:0] a, output [11:0] y);
  reg half = 0;
  reg [7:0] held = 0;
  always @(posedge clk) begin
    half <= !half;
    held <= a;
  end

  reg [3:0] words[0:31];
  integer i;
  initial for (i = 0; i < 32; i = i + 1) words[i] = 3 * i + 1;
  always @(negedge half) if (held != 0) words[held[1:0] * 9] <= held[7:4];

  wire [3:0] word = words[9];
  reg [3:0] count = 0;
  always @(posedge word[0]) count <= count + 1;
  assign y = {count, word, words[held[4:0]]};
endmodule
