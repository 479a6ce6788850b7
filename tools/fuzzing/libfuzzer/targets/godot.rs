#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    gdiris_fuzzing::check_godot_translation(&String::from_utf8_lossy(bytes));
});
