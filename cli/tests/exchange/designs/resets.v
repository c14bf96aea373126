// Resets that do not wait for the clock, and a shared bus.
module resets (input clk, input [7:0] a, output [11:0] y);
  reg [3:0] low = 9, high = 3, late = 6;
  reg clear = 0;
  always @(posedge clk) clear <= &a[7:6];
  always @(posedge clk or negedge a[0]) if (!a[0]) low <= 5; else low <= low + a[7:4];
  always @(posedge clk or posedge a[1]) if (a[1]) high <= 12; else if (a[2]) high <= high ^ low;
  always @(posedge clk or posedge clear) if (clear) late <= 1; else late <= late + high;
  assign y[7:0] = {late, low};
  assign y[11:8] = a[3] ? high : 4'bz;
  assign y[11:8] = a[3] ? 4'bz : a[7:4];
endmodule
