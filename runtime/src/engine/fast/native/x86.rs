//! The few x86-64 instructions that the engine needs, and running them.
//!
//! Long straight code runs as fast as it can be fetched, so each gets its shortest encoding.

use memmap2::{Mmap, MmapMut};

pub type Register = u8;

/// These hold values. The first need no prefix. `rdi` points into the memory, `rsi` at numbers that
/// are only read, and `rsp` at the stack.
pub const REGISTERS: [Register; 13] = [0, 1, 2, 3, 5, 8, 9, 10, 11, 12, 13, 14, 15];
const VECTORS: [Register; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
const RSI: Register = 6;
const RDI: Register = 7;

/// Pushes and pops of `rbx`, `rbp` and `r12` to `r15`, which belong to the caller, and a return.
const ENTER: [u8; 10] = [0x53, 0x55, 0x41, 0x54, 0x41, 0x55, 0x41, 0x56, 0x41, 0x57];
const LEAVE: [u8; 11] = [0x41, 0x5f, 0x41, 0x5e, 0x41, 0x5d, 0x41, 0x5c, 0x5d, 0x5b, 0xc3];

/// It spares the caller's code the cost of vectors that are still in use.
const VZEROUPPER: [u8; 3] = [0xc5, 0xf8, 0x77];

/// The size of every value in a piece of code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Width {
    Half,
    Word,
    /// Four words.
    Vector,
}

impl Width {
    pub fn is_supported(self) -> bool {
        cfg_select! {
            target_arch = "x86_64" => match self {
                Self::Half | Self::Word => is_x86_feature_detected!("bmi1"),
                Self::Vector => is_x86_feature_detected!("avx2"),
            },
            _ => false,
        }
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::Half => 4,
            Self::Word => 8,
            Self::Vector => 32,
        }
    }

    pub fn registers(self) -> &'static [Register] {
        if self == Self::Vector { &VECTORS } else { &REGISTERS }
    }
}

/// Where a value is.
#[derive(Clone, Copy)]
pub enum Place {
    Register(Register),
    /// From this byte on.
    Memory(usize),
    /// In this byte alone. A wider load would have to wait until a store to it has reached the cache.
    Byte(usize),
    /// From the number with this index on.
    Number(usize),
}

/// What a register becomes, from itself and a place. These are not for vectors.
#[derive(Clone, Copy)]
pub enum Binary {
    Move,
    And,
    Or,
    Xor,
    Add,
    /// A move, if the last [`Assembler::test`] found this.
    MoveIf(bool),
}

/// What a register becomes, from a register and a place. All but the first are only for vectors.
#[derive(Clone, Copy)]
pub enum Ternary {
    /// The first operand is inverted.
    AndNot,
    And,
    Or,
    Xor,
    /// Word by word.
    Add,
    /// Ones in each word in which they are equal, and zeros in the others.
    Equal,
    /// The first operand, with the first word of the second.
    FirstWordFrom,
    /// The top bit of each word of the first operand, as 0 or 1.
    TopBits,
    /// The words of the first operand, each moved to the next. The first also stays.
    WordsUp,
}

pub struct Assembler {
    pub width: Width,
    code: Vec<u8>,
    /// The bytes at which it may be called.
    entries: Vec<usize>,
    /// The byte of the memory at which `rdi` points. Those within 128 of it have short addresses.
    centre: usize,
    /// How many bytes and numbers the code may touch.
    bytes: usize,
    numbers: usize,
    /// The end of each jump that has no target yet.
    jumps: Vec<usize>,
}

impl Assembler {
    pub fn new(width: Width, centre: usize) -> Self {
        let (code, entries, jumps) = Default::default();
        let mut assembler = Self { width, code, entries, centre, bytes: centre, numbers: 0, jumps };
        assembler.enter();
        assembler
    }

    /// Returns, and starts the code of the next entry.
    pub fn next_entry(&mut self) {
        self.leave();
        self.enter();
    }

    pub fn binary(&mut self, operation: Binary, to: Register, from: Place) {
        let opcode: &[u8] = match operation {
            Binary::Move => &[0x8b],
            Binary::And => &[0x23],
            Binary::Or => &[0x0b],
            Binary::Xor => &[0x33],
            Binary::Add => &[0x03],
            Binary::MoveIf(on) => &[0x0f, 0x44 + u8::from(on)],
        };
        match (operation, from) {
            (Binary::Move, Place::Byte(_)) => self.instruction(None, &[0x0f, 0xb6], to, from),
            (Binary::And | Binary::Or | Binary::Xor, Place::Byte(_)) => {
                self.instruction(low_byte(to), &[opcode[0] - 1], to, from);
            }
            _ => self.instruction(self.size_prefix(), opcode, to, from),
        }
    }

    pub fn ternary(&mut self, operation: Ternary, to: Register, first: Register, second: Place) {
        let only = Place::Register(first);
        match operation {
            Ternary::AndNot if self.width != Width::Vector => {
                let size = u8::from(self.width == Width::Word) << 7;
                let prefix = [0xc4, 0xe2 ^ extensions(to, second) << 5, size | (first ^ 15) << 3];
                self.code.extend(prefix.into_iter().chain([0xf2]));
                self.operands(to, second);
            }
            Ternary::AndNot => self.vector([1, 0, 0xdf], to, first, second),
            Ternary::And => self.vector([1, 0, 0xdb], to, first, second),
            Ternary::Or => self.vector([1, 0, 0xeb], to, first, second),
            Ternary::Xor => self.vector([1, 0, 0xef], to, first, second),
            Ternary::Add => self.vector([1, 0, 0xd4], to, first, second),
            Ternary::Equal => self.vector([2, 0, 0x29], to, first, second),
            Ternary::FirstWordFrom => {
                self.vector([3, 0, 0x02], to, first, second);
                self.code.push(0b11);
            }
            Ternary::TopBits => {
                self.vector([1, 0, 0x73], 2, to, only);
                self.code.push(63);
            }
            Ternary::WordsUp => {
                self.vector([3, 1, 0x00], to, 0, only);
                self.code.push(0b10_01_00_00);
            }
        }
    }

    pub fn not(&mut self, register: Register) {
        self.instruction(None, &[0xf7], 2, Place::Register(register));
    }

    pub fn shift_down(&mut self, register: Register, bits: u8) {
        self.instruction(None, &[0xc1], 5, Place::Register(register));
        self.code.push(bits);
    }

    pub fn load(&mut self, to: Register, from: Place) {
        match self.width {
            Width::Vector => self.vector([1, 0, 0x10], to, 0, from),
            _ => self.binary(Binary::Move, to, from),
        }
    }

    pub fn store(&mut self, byte: usize, from: Register) {
        match self.width {
            Width::Vector => self.vector([1, 0, 0x11], from, 0, Place::Memory(byte)),
            _ => self.instruction(self.size_prefix(), &[0x89], from, Place::Memory(byte)),
        }
    }

    pub fn store_byte(&mut self, byte: usize, from: Register) {
        self.instruction(low_byte(from), &[0x88], from, Place::Memory(byte));
    }

    pub fn store_number(&mut self, byte: usize, number: u32) {
        self.instruction(None, &[0xc7], 0, Place::Memory(byte));
        self.code.extend(number.to_le_bytes());
    }

    /// Looks at the lowest bit.
    pub fn test(&mut self, place: Place) {
        match place {
            Place::Register(0) => self.code.push(0xa8),
            Place::Register(register) => self.instruction(low_byte(register), &[0xf6], 0, place),
            _ => self.instruction(None, &[0xf6], 0, place),
        }
        self.code.push(1);
    }

    /// What follows, up to the matching [`Assembler::end`], runs only if the last test found this.
    pub fn only_if(&mut self, on: bool) {
        self.code.extend([0x0f, 0x85 - u8::from(on), 0, 0, 0, 0]);
        self.jumps.push(self.code.len());
    }

    pub fn end(&mut self) {
        let start = self.jumps.pop().expect("a block is open");
        let length = i32::try_from(self.code.len() - start).expect("a program is not that large");
        if let Ok(length) = i8::try_from(length) {
            self.code.splice(start - 6..start, [self.code[start - 5] - 0x10, length as u8]);
        } else {
            self.code[start - 4..start].copy_from_slice(&length.to_le_bytes());
        }
    }

    /// Copies a number of the store to the eight bytes from `to` on. Its address is `base`, plus
    /// the lowest bits of `address`, of which some are `inverted`. It overwrites `rax` and `rcx`.
    pub fn read(&mut self, to: usize, base: usize, address: &[Place], inverted: usize) {
        assert!(address.len() < 28 && inverted >> address.len() == 0);
        self.numbers = self.numbers.max(base + (1 << address.len()));
        self.binary(Binary::Xor, 0, Place::Register(0));
        for &bit in address.iter().rev() {
            self.binary(Binary::Move, 1, bit);
            // shr ecx, 1; adc eax, eax
            self.code.extend([0xd1, 0xe9, 0x11, 0xc0]);
        }
        // xor eax, inverted; mov rax, [rsi + 8 * rax + 8 * base]
        self.code.push(0x35);
        self.code.extend((inverted as u32).to_le_bytes());
        self.code.extend([0x48, 0x8b, 0x84, 0xc6]);
        self.code.extend(i32::try_from(8 * base).expect("a store is not that large").to_le_bytes());
        self.instruction(Some(0x48), &[0x89], 0, Place::Memory(to));
    }

    /// `None` if the system allows no new code.
    pub fn finish(mut self) -> Option<Function> {
        assert!(self.width.is_supported());
        self.leave();
        let mut pages = MmapMut::map_anon(self.code.len()).ok()?;
        pages.copy_from_slice(&self.code);
        let Self { entries, centre, bytes, numbers, .. } = self;
        Some(Function { code: pages.make_exec().ok()?, entries, centre, bytes, numbers })
    }

    fn enter(&mut self) {
        self.entries.push(self.code.len());
        self.code.extend(if self.width == Width::Vector { &[][..] } else { &ENTER });
    }

    fn leave(&mut self) {
        assert!(self.jumps.is_empty());
        match self.width {
            Width::Vector => self.code.extend(VZEROUPPER.into_iter().chain([0xc3])),
            _ => self.code.extend(LEAVE),
        }
    }

    fn size_prefix(&self) -> Option<u8> {
        (self.width == Width::Word).then_some(0x48)
    }

    /// An instruction that the manuals list as `VEX.256.66`, by its map, its `W` and its opcode.
    fn vector(&mut self, [map, w, opcode]: [u8; 3], register: u8, first: Register, place: Place) {
        assert!(self.width == Width::Vector);
        let (extensions, last) = (extensions(register, place), (first ^ 15) << 3 | 0b101);
        match (map, w, extensions & 1) {
            (1, 0, 0) => self.code.extend([0xc5, 0x80 ^ extensions << 5 | last, opcode]),
            _ => self.code.extend([0xc4, 0xe0 ^ extensions << 5 | map, w << 7 | last, opcode]),
        }
        self.operands(register, place);
    }

    fn instruction(&mut self, prefix: Option<u8>, opcode: &[u8], register: Register, place: Place) {
        assert!(self.width != Width::Vector);
        let extensions = extensions(register, place);
        self.code.extend(prefix.or((extensions != 0).then_some(0x40)).map(|it| it | extensions));
        self.code.extend(opcode);
        self.operands(register, place);
    }

    fn operands(&mut self, register: Register, place: Place) {
        let (register, size) = ((register & 7) << 3, self.width.bytes().max(size_of::<u64>()));
        let (base, distance) = match place {
            Place::Register(other) => return self.code.push(0xc0 | register | other & 7),
            Place::Memory(byte) | Place::Byte(byte) => {
                self.bytes = self.bytes.max(byte + size);
                (RDI, byte as isize - self.centre as isize)
            }
            Place::Number(index) => {
                self.numbers = self.numbers.max(index + size / size_of::<u64>());
                (RSI, (index * size_of::<u64>()) as isize)
            }
        };
        let distance = i32::try_from(distance).expect("a program is not that large");
        if let Ok(distance) = i8::try_from(distance) {
            self.code.extend([0x40 | register | base, distance as u8]);
        } else {
            self.code.push(0x80 | register | base);
            self.code.extend(distance.to_le_bytes());
        }
    }
}

/// The fourth bits of the registers, as a prefix has them.
fn extensions(register: Register, place: Place) -> u8 {
    register >> 3 << 2 | if let Place::Register(other) = place { other >> 3 } else { 0 }
}

/// Without this prefix, the numbers from 4 on name the second bytes of other registers.
fn low_byte(register: Register) -> Option<u8> {
    (register >= 4).then_some(0x40)
}

/// What the memory may consist of: any bits make one.
pub trait Integer {}
impl Integer for u8 {}
impl Integer for u64 {}

/// No other processor ever gets a function to call.
#[cfg(target_arch = "x86_64")]
type Entry = extern "sysv64" fn(*mut u8, *const u64);
#[cfg(not(target_arch = "x86_64"))]
type Entry = fn(*mut u8, *const u64);

pub struct Function {
    code: Mmap,
    entries: Vec<usize>,
    centre: usize,
    pub bytes: usize,
    numbers: usize,
}

impl Function {
    #[inline(always)]
    #[expect(unsafe_code, reason = "it makes a sweep, a window and a trace several times as fast")]
    pub fn call(&self, entry: usize, memory: &mut [impl Integer], numbers: &[u64]) {
        assert!(size_of_val(memory) >= self.bytes && numbers.len() >= self.numbers);
        let code = &self.code[self.entries[entry]..];
        // SAFETY: only an `Assembler` makes the code, for a processor that has its instructions.
        // From each entry it jumps only forwards, to the start of an instruction, and returns. It
        // writes no register but the vectors and those of `REGISTERS`, and restores the caller's. It
        // touches the memory only at fixed places, and reads the numbers only at fixed places and at
        // addresses of a fixed width. Both are counted as they are assembled, and checked above.
        unsafe {
            let function: Entry = std::mem::transmute(code.as_ptr());
            function(memory.as_mut_ptr().cast::<u8>().add(self.centre), numbers.as_ptr());
        }
    }
}
