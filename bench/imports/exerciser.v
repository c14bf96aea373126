// Feeds a design new random bits at each clock, and folds all that comes out into a checksum.
module exerciser #(parameter INPUTS = 1, OUTPUTS = 1) (
  input clk,
  output [INPUTS - 1:0] stimulus, // At most 32 bits.
  input [OUTPUTS - 1:0] response, // At most 128.
  output reg [31:0] sum = 0
);
  // The feedback is x^63 + x^62 + 1, taken 32 steps at a time.
  reg [62:0] noise = 63'h1234_5678_9abc_def1;
  assign stimulus = noise[INPUTS - 1:0];

  wire [127:0] wide = response;
  always @(posedge clk) begin
    noise <= {noise[30:0], noise[62:31] ^ noise[61:30]};
    sum <= {sum[30:0], sum[31]} ^ wide[31:0] ^ wide[63:32] ^ wide[95:64] ^ wide[127:96];
  end
endmodule
