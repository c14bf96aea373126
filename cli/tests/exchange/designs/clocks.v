// A falling edge, a latch, a gated clock and a ripple counter.
module clocks (input clk, input [7:0] a, output [15:0] y);
  reg [3:0] rising = 0, falling = 0, gated = 3, latched = 0;
  reg open = 0, half = 0, quarter = 0, eighth = 0;
  always @(posedge clk) rising <= rising + a[3:0];
  always @(negedge clk) falling <= rising ^ {4{half}};
  always @* if (!clk) open = a[4];
  always @* if (!clk) latched = rising - a[7:4];
  wire gate = clk & open;
  always @(posedge gate) gated <= gated + falling + rising;
  always @(posedge clk) half <= ~half;
  always @(posedge half) quarter <= ~quarter;
  always @(posedge quarter) eighth <= ~eighth;
  assign y = {eighth, quarter, half, open, latched, gated, falling};
endmodule
