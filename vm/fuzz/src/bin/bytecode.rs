//! Any bytes, as a `.btc` file with the right checksum.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(bytecode) =
        bt_vm::Bytecode::from_bytes_within(&bt_fuzz::sealed(bytes), bt_fuzz::limits())
    {
        bt_fuzz::run(&bytecode);
    }
});
