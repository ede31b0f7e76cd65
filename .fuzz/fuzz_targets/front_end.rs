#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    glassay::exercise(text);
});
