//! Intel HEX.

use ihex::{ReaderError, Record};

use super::text::File;
use super::{Image, Unit, malformed};
use crate::Fault;

pub(super) fn starts_with_record(text: &str) -> bool {
    text.split_whitespace().next().is_some_and(|line| Record::from_record_string(line).is_ok())
}

pub(super) fn read(file: File, image: &mut Image) -> Result<(), Fault> {
    /// The colon, the count, the address and the type.
    const BEFORE_DATA: usize = 9;
    image.unit = Unit::Byte;
    let (mut lines, mut last, mut base) = (file.lines(";"), file.text, 0);
    while let Some(line) = lines.next() {
        last = line;
        match Record::from_record_string(line).map_err(|cause| bad_record(file, line, &cause))? {
            Record::Data { offset, value } => {
                for (index, byte) in value.into_iter().enumerate() {
                    let place = file.place(&line[BEFORE_DATA + 2 * index..][..2]);
                    let address = base + u64::from(offset) + index as u64;
                    image.push(address, 1, i64::from(byte).into(), place)?;
                }
            }
            Record::ExtendedSegmentAddress(segment) => base = u64::from(segment) << 4,
            Record::ExtendedLinearAddress(upper) => base = u64::from(upper) << 16,
            // Where a processor should start is no part of its memory.
            Record::StartSegmentAddress { .. } | Record::StartLinearAddress(_) => {}
            Record::EndOfFile => {
                let Some(extra) = lines.find(|line| *line != "\u{1a}") else { return Ok(()) };
                return Err(malformed("this line follows the end of the image")
                    .label(file.place(extra), "it would be lost")
                    .help("keep only the last `:00000001FF`"));
            }
        }
    }
    Err(malformed("the Intel HEX image has no end record")
        .label(file.place(last), "it stops after this")
        .help("it may have been cut short; a whole one ends with `:00000001FF`"))
}

fn bad_record(file: File, line: &str, cause: &ReaderError) -> Fault {
    let reason = match cause {
        ReaderError::ChecksumMismatch(computed, written) => {
            format!("its checksum is {written:02X}, and its bytes give {computed:02X}")
        }
        other => other.to_string(),
    };
    malformed("this is not a sound Intel HEX record")
        .label(file.place(line), reason)
        .help("write the file again with the tool that made it")
}

pub(super) fn write(bytes: &[u8]) -> String {
    const RECORD: usize = 16;
    const PAGE: usize = 1 << 16;
    let mut records = Vec::new();
    for (page, bytes) in (0..=u16::MAX).zip(bytes.chunks(PAGE)) {
        records.extend((page > 0).then_some(Record::ExtendedLinearAddress(page)));
        let data = (0..=u16::MAX).step_by(RECORD).zip(bytes.chunks(RECORD));
        records.extend(data.map(|(offset, value)| Record::Data { offset, value: value.to_vec() }));
    }
    records.push(Record::EndOfFile);
    ihex::create_object_file_representation(&records).expect("records are short, and end once")
}
