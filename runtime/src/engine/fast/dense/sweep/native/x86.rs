//! The few x86-64 instructions that a sweep needs, and running them.
//!
//! Long straight code runs as fast as it can be fetched, so each gets its shortest encoding.

use memmap2::{Mmap, MmapMut};

pub type Register = u8;

/// These hold values. The first need no prefix. `rdi` points into the memory, `rsi` at the store's
/// numbers, and `rsp` at the stack.
pub const REGISTERS: [Register; 13] = [0, 1, 2, 3, 5, 8, 9, 10, 11, 12, 13, 14, 15];
const RDI: Register = 7;

/// Pushes and pops of `rbx`, `rbp` and `r12` to `r15`, which belong to the caller, and a return.
const ENTER: [u8; 10] = [0x53, 0x55, 0x41, 0x54, 0x41, 0x55, 0x41, 0x56, 0x41, 0x57];
const LEAVE: [u8; 11] = [0x41, 0x5f, 0x41, 0x5e, 0x41, 0x5d, 0x41, 0x5c, 0x5d, 0x5b, 0xc3];

/// Where 32 bits are.
#[derive(Clone, Copy)]
pub enum Place {
    Register(Register),
    Memory(usize),
}

/// What a register becomes, from itself and a place.
#[derive(Clone, Copy)]
pub enum Binary {
    Move,
    And,
    Or,
    Xor,
    /// A move, if the last [`Assembler::test`] found this.
    MoveIf(bool),
}

#[derive(Default)]
pub struct Assembler {
    code: Vec<u8>,
    /// The byte of the memory at which `rdi` points. Those within 128 of it have short addresses.
    centre: usize,
    /// How many bytes and numbers the code may touch.
    bytes: usize,
    numbers: usize,
    /// The end of each jump that has no target yet.
    jumps: Vec<usize>,
}

pub fn is_supported() -> bool {
    is_x86_feature_detected!("bmi1")
}

impl Assembler {
    pub fn new(centre: usize) -> Self {
        Self { code: ENTER.into(), centre, bytes: centre, ..Self::default() }
    }

    pub fn binary(&mut self, operation: Binary, to: Register, from: Place) {
        let opcode: &[u8] = match operation {
            Binary::Move => &[0x8b],
            Binary::And => &[0x23],
            Binary::Or => &[0x0b],
            Binary::Xor => &[0x33],
            Binary::MoveIf(on) => &[0x0f, 0x44 + u8::from(on)],
        };
        self.instruction(None, opcode, to, from);
    }

    /// `to = !inverted & other`.
    pub fn and_not(&mut self, to: Register, inverted: Register, other: Place) {
        self.code.extend([0xc4, 0xe2 ^ extensions(to, other) << 5, (inverted ^ 15) << 3, 0xf2]);
        self.operands(to, other);
    }

    pub fn not(&mut self, register: Register) {
        self.instruction(None, &[0xf7], 2, Place::Register(register));
    }

    pub fn shift_down(&mut self, register: Register, bits: u8) {
        self.instruction(None, &[0xc1], 5, Place::Register(register));
        self.code.push(bits);
    }

    pub fn store(&mut self, byte: usize, from: Register) {
        self.instruction(None, &[0x89], from, Place::Memory(byte));
    }

    pub fn store_byte(&mut self, byte: usize, from: Register) {
        self.instruction(low_byte(from), &[0x88], from, Place::Memory(byte));
    }

    /// Looks at the lowest bit.
    pub fn test(&mut self, place: Place) {
        match place {
            Place::Register(0) => self.code.push(0xa8),
            Place::Register(register) => self.instruction(low_byte(register), &[0xf6], 0, place),
            Place::Memory(_) => self.instruction(None, &[0xf6], 0, place),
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
        let length = i32::try_from(self.code.len() - start).expect("a sweep is not that large");
        if let Ok(length) = i8::try_from(length) {
            self.code.splice(start - 6..start, [self.code[start - 5] - 0x10, length as u8]);
        } else {
            self.code[start - 4..start].copy_from_slice(&length.to_le_bytes());
        }
    }

    /// Copies a number of the store to the eight bytes from `to` on. Its address is `base`, plus
    /// the lowest bits of `address`, of which some are `inverted`. It overwrites `rax` and `rcx`.
    pub fn read(&mut self, to: usize, base: usize, address: &[usize], inverted: usize) {
        assert!(address.len() < 28 && inverted >> address.len() == 0);
        self.numbers = self.numbers.max(base + (1 << address.len()));
        self.binary(Binary::Xor, 0, Place::Register(0));
        for &byte in address.iter().rev() {
            self.binary(Binary::Move, 1, Place::Memory(byte));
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
        assert!(self.jumps.is_empty() && is_supported());
        self.code.extend(LEAVE);
        let mut pages = MmapMut::map_anon(self.code.len()).ok()?;
        pages.copy_from_slice(&self.code);
        let Self { centre, bytes, numbers, .. } = self;
        Some(Function { code: pages.make_exec().ok()?, centre, bytes, numbers })
    }

    fn instruction(&mut self, prefix: Option<u8>, opcode: &[u8], register: Register, place: Place) {
        let extensions = extensions(register, place);
        self.code.extend(prefix.or((extensions != 0).then_some(0x40)).map(|it| it | extensions));
        self.code.extend(opcode);
        self.operands(register, place);
    }

    fn operands(&mut self, register: Register, place: Place) {
        let register = (register & 7) << 3;
        match place {
            Place::Register(other) => self.code.push(0xc0 | register | other & 7),
            Place::Memory(byte) => {
                self.bytes = self.bytes.max(byte + size_of::<u64>());
                let distance = i32::try_from(byte as isize - self.centre as isize);
                let distance = distance.expect("a sweep is not that large");
                if let Ok(distance) = i8::try_from(distance) {
                    self.code.extend([0x40 | register | RDI, distance as u8]);
                } else {
                    self.code.push(0x80 | register | RDI);
                    self.code.extend(distance.to_le_bytes());
                }
            }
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

pub struct Function {
    code: Mmap,
    centre: usize,
    pub bytes: usize,
    numbers: usize,
}

impl Function {
    #[expect(unsafe_code, reason = "it makes a sweep several times as fast")]
    pub fn call(&self, memory: &mut [u8], numbers: &[u64]) {
        assert!(memory.len() >= self.bytes && numbers.len() >= self.numbers);
        // SAFETY: only an `Assembler` makes the code, for a processor that has its instructions.
        // It jumps only forwards, to the start of an instruction. It writes no register but those
        // of `REGISTERS`, and restores the caller's. It touches the memory only at fixed places,
        // and reads the numbers only at addresses of a fixed width. Both are counted as they are
        // assembled, and checked above.
        unsafe {
            let function: extern "sysv64" fn(*mut u8, *const u64) =
                std::mem::transmute(self.code.as_ptr());
            function(memory.as_mut_ptr().add(self.centre), numbers.as_ptr());
        }
    }
}
