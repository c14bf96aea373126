// automaton.relay with a vector a row: the mark to beat for regular circuits.
module Main (input tick, output [47:0] row);
  reg [47:0] cells[0:47], along[0:47], next[0:47], held[0:47];
  reg [2:0] phase = 0;
  reg clk = 0;

  integer start;
  initial for (start = 0; start < 48; start = start + 1) begin
    cells[start] = 48'(start * start) * 48'd2654435761 + 1;
    {along[start], next[start], held[start]} = 0;
  end

  always @(posedge tick) {phase, clk} <= {phase + 3'd1, phase[2]};
  for (genvar y = 0; y < 48; y = y + 1) begin : rows
    wire [47:0] here = cells[y];
    always @(posedge tick) begin
      along[y] <= {here[46:0], here[47]} ^ (here | {here[0], here[47:1]});
      next[y] <= along[y] ^ cells[(y + 47) % 48] & ~cells[(y + 1) % 48];
      held[y] <= clk ? held[y] : next[y];
      cells[y] <= clk ? held[y] : here;
    end
  end
  assign row = clk ? held[0] : cells[0];
endmodule
