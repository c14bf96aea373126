//! Memory images, from a file to the presets of an array and back.

use std::path::Path;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use relayc_compiler::MemoryFiles;
use relayc_compiler::image::Format;

use crate::compile;

const RULES: &str = "#ruledef {\n  put {x: u4} => 0xa @ x\n  jump {to: u8} => 0xff @ to\n}\n";
const WIDE_RULES: &str =
    "#bankdef rom { bits = 12, outp = 0 }\n#ruledef {\n  go {x: u8} => 0x7 @ x\n}\n";

fn load(name: &str, contents: &[u8], rows: usize, width: usize) -> Result<Vec<u64>, String> {
    let source = format!(
        "const IMAGE = load(\"{name}\");\nchip Main() {{\n    relay cell[{rows}][{width}];\n    \
         preset cell = IMAGE;\n    cell = cell;\n}}\n"
    );
    let files = MemoryFiles::default().with("main.relay", source).with(name, contents);
    let files = files.with("rules.asm", RULES).with("wide.asm", WIDE_RULES);
    let netlist = compile(&files, "main.relay")?;
    let mut words = vec![0; rows];
    for &one in &netlist.top_chip().presets[0].ones {
        words[one as usize / width] |= 1 << (one as usize % width);
    }
    Ok(words)
}

#[test]
fn every_format_gives_its_words() {
    let cases: [(&str, &[u8], usize, [u64; 4]); 11] = [
        ("a.hex", b"// title\n@2 f_f/* no */0A\n@0\t1//x", 8, [1, 0, 0xff, 0xa]),
        ("a.mem", b"1 2 @0 7", 3, [7, 2, 0, 0]),
        ("a.hex", b"", 8, [0; 4]),
        ("rom", b"v2.0 raw\n# note\n3*1f 2\n", 8, [0x1f, 0x1f, 0x1f, 2]),
        ("a.txt", b"v3.0 hex words addressed\n02: 0a 0b\n", 8, [0, 0, 0xa, 0xb]),
        ("a.hex", b":020001001234B7\n:00000001FF\n", 8, [0, 0x12, 0x34, 0]),
        ("a.BIN", b"\x01\x01\x00\xfe", 8, [1, 1, 0, 0xfe]),
        ("a.bin", b"\x34\x02\xff", 12, [0x234, 0xff, 0, 0]),
        ("a.hack", b"0000000000000101\n\n1000000000000000\n", 16, [5, 0x8000, 0, 0]),
        ("in/a.asm", b"#include \"../rules.asm\"\nput 3\nhere: jump here\n", 8, [0xa3, 0xff, 1, 0]),
        ("a.asm", b"#include \"wide.asm\"\n#addr 1\ngo end\nend: go 0\n", 12, [0, 0x702, 0x700, 0]),
    ];
    for (name, contents, width, words) in cases {
        assert_eq!(load(name, contents, 4, width), Ok(words.to_vec()), "{name}");
        if let Ok(text) = str::from_utf8(contents)
            && Format::of(Path::new(name)) != Some(Format::Bytes)
        {
            let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
            let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
            for saved in [windows.as_bytes(), &wide, text.replace('\n', "\r").as_bytes()] {
                assert_eq!(load(name, saved, 4, width), Ok(words.to_vec()), "{name}");
            }
        }
    }
}

#[test]
fn what_is_written_is_read_back() {
    let mut random = Random::seed_from_u64(1);
    for name in ["a.hex", "a.logisim", "a.ihex", "a.bin", "a.hack"] {
        for (rows, width) in [(5, 1), (9, 5), (40, 8), (7, 12), (3, 16), (8_200, 63)] {
            let words: Vec<u64> = (0..rows).map(|_| random.random_range(0..1 << width)).collect();
            let bits =
                words.iter().flat_map(|word| (0..width).map(move |bit| word >> bit & 1 == 1));
            let format = Format::of(Path::new(name)).unwrap();
            // Only Intel HEX changes its ways past 64 KiB.
            if rows < 100 || format == Format::Intel {
                let file = format.write(&[rows as u32, width as u32], &bits.collect::<Vec<_>>());
                assert_eq!(load(name, &file, rows, width), Ok(words), "{name}, {width} bits");
            }
        }
    }
}

#[test]
fn errors_name_the_line() {
    let cases: [(&str, &[u8], usize); 20] = [
        ("wide.hex", b"01\n02\n1ff\n", 8),
        ("long.hex", b"1\n2\n3\n4\n5\n6\n", 8),
        ("far.hex", b"1\n@ffffffffff\n2\n", 8),
        ("prefix.hex", b"1\n0x12\n", 8),
        ("unknown.hex", b"1\nxx\n", 8),
        ("comment.hex", b"1\n/* 2\n", 8),
        ("bytes.hex", b"\x7fELF\x00", 8),
        ("run.txt", b"v2.0 raw\n1\n9*2\n", 8),
        ("sum.hex", b":020001001234B7\n:020001001234B8\n", 8),
        ("short.hex", b":020001001234B7\n", 8),
        ("wide.bin", b"\x01\x00\x02\x10", 12),
        ("text.bin", b"v2.0 raw\n1 2\n", 8),
        ("digits.hack", b"0101\n0121\n", 8),
        ("cut.hack", b"0000000000000101\n0000000\n", 16),
        ("typo.asm", b"#include \"rules.asm\"\nput 1\n\tpit 2 ; no\njump nowhere\n", 8),
        ("range.asm", b"#include \"rules.asm\"\nput 1\nput 16\n", 8),
        ("long.asm", b"#include \"rules.asm\"\njump 0\njump 0\nput 1\n", 8),
        ("far.asm", b"#include \"rules.asm\"\n#addr 0x8000_0000\nput 1\n", 8),
        ("narrow.asm", b"#include \"rules.asm\"\njump 0\n", 16),
        ("alone.asm", b"#include \"missing.asm\"\n", 8),
    ];
    let errors = cases.map(|(name, contents, width)| load(name, contents, 4, width).unwrap_err());
    insta::assert_snapshot!(errors.join("\n"));
}
