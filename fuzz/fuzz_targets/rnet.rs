#![no_main]

// The checksum is made to fit, or no changed file would get past it.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut bytes = bytes.to_vec();
    if let Some((header, body)) = bytes.split_at_mut_checked(16) {
        header[12..].copy_from_slice(&crc32fast::hash(body).to_le_bytes());
    }
    relayc_fuzz::compile_file("x.rnet", &bytes);
});
