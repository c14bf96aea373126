// Runs the system as Verilog, and prints its result after 20 rounds.
module bench;
  reg clk = 0;
  wire [31:0] result;
  wire [7:0] rounds;
  system system (.clk(clk), .result(result), .rounds(rounds));
  initial begin
    while (rounds !== 20) #1 clk = ~clk;
    $display("0x%0h", result);
  end
endmodule
