// Memories that stay arrays: byte enables, several ports, odd ranges, and words of over 64 bits.
module memories (input clk, input [7:0] a, output [63:0] y);
  reg [15:0] noise = 16'hace1;
  always @(posedge clk) noise <= {noise[14:0], noise[15] ^ noise[13] ^ noise[12] ^ noise[10] ^ a[0]};

  reg [15:0] bytes[0:31];
  reg [3:0] file[0:31];
  reg [3:0] odd[70:109];
  reg [69:0] wide[0:31];
  integer i;
  initial begin
    for (i = 0; i < 32; i = i + 1) begin
      bytes[i] = 2053 * i + 7;
      file[i] = i + 3;
      wide[i] = {i[2:0], 62'b0, ~i[4:0]};
    end
    for (i = 70; i < 110; i = i + 1) odd[i] = i;
  end

  // One reads the old word during a write, and one the new.
  reg [15:0] old = 0;
  reg [4:0] last = 0;
  always @(posedge clk) begin
    if (noise[3:2] != 0) begin
      if (a[5]) bytes[a[4:0]][7:0] <= noise[7:0];
      if (a[6]) bytes[a[4:0]][15:8] <= a;
    end
    old <= bytes[a[4:0]];
    last <= a[4:0];
  end

  // The later port wins, and some bits of an address are constant or the same.
  always @(posedge clk) begin
    if (a[7]) file[{noise[4], 2'b01, noise[1:0]}] <= a[3:0];
    if (noise[9]) file[{a[2], a[2], 1'b1, ~a[1:0]}] <= file[noise[6:2]] + 1;
  end

  // Most of these addresses are out of range.
  wire [7:0] from = {2'b01, noise[8:3]};
  always @(posedge clk) odd[a] <= noise[3:0];
  always @(posedge clk) if (a[3]) wide[noise[4:0]] <= {a[5:0], 56'b0, ~a};
  wire [69:0] word = wide[last];

  assign y = {
    old, bytes[last], file[a[4:0]], file[noise[4:0]], file[13],
    from >= 70 && from < 110 ? odd[from] : 4'b0, word[69:62], word[7:0]
  };
endmodule
