//! Any bytes, as a source file.

#![no_main]

use bt_compiler::{Compiler, Language};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let compilation = Compiler::new()
        .limits(bt_fuzz::limits())
        .compile("main.bt".as_ref(), &[("main.bt", bytes)]);
    let diagnostics = compilation.diagnostics();
    assert!(
        !diagnostics.to_string().contains("error: the file is malformed"),
        "the verifier refuses the compiler's output"
    );
    assert!(compilation.bytecode().is_some() || !diagnostics.is_empty());
    diagnostics.iter().for_each(|diagnostic| _ = (diagnostic.location(), diagnostic.fix()));
    // One sort of glue for each input keeps the fuzzer quick.
    let languages = [Language::NativeRust, Language::ManagedCSharp, Language::C];
    compilation.glue(languages[bytes.len() % languages.len()]);
    compilation.bytecode().into_iter().for_each(bt_fuzz::run);
});
