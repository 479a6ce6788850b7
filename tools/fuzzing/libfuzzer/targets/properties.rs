#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    gdiris_fuzzing::check_properties(&String::from_utf8_lossy(bytes));
});
