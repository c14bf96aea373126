// Enables, resets, initial values, a memory, arithmetic, parameters and instances.
module accumulator #(parameter WIDTH = 4, START = 0) (
  input clk, clear, add, input [WIDTH-1:0] amount, output reg [WIDTH-1:0] total = START
);
  always @(posedge clk) if (clear) total <= 5; else if (add) total <= total + amount;
endmodule

module synchronous (input clk, input [7:0] a, output [31:0] y);
  accumulator #(8, 8'ha7) wide (clk, &a[3:0], a[4], a, y[7:0]);
  accumulator narrow (clk, a[7:5] == 0, !a[0], y[3:0], y[11:8]);

  reg [3:0] memory[0:3];
  reg [3:0] shift = 4'b0110;
  reg [0:3] held = 4'b0001;
  initial begin memory[0] = 1; memory[1] = 9; memory[2] = 0; memory[3] = 15; end
  always @(posedge clk) begin
    if (a[2]) memory[a[1:0]] <= a[7:4];
    shift <= {shift[2:0], a[3]};
    if (!a[6]) held <= a[5] ? 4'b1010 : shift;
  end
  assign y[31:12] = {1'b1, a[0], ~a[1], 1'b0, held, memory[a[4:3]], {4'b0, shift} * a};
endmodule
