//! Loading, compiling and linking.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use bt_vm::{Bytecode, LinkOptions};

use crate::BoundProgram;
use crate::bindings::bt_bindings;
use crate::error::{Fault, Outcome, attempt, bt_result, require};
use crate::memory::{self, bt_buffer};

/// A compiled and verified program: what a `.btc` file holds.
pub struct bt_bytecode(Bytecode);

/// One tree of some bytecode, linked to leaves. All its agents share it.
pub struct bt_program(pub(crate) BoundProgram);

/// Reads and verifies the bytes of a `.btc` file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_bytecode_from_bytes(
    bytes: *const u8,
    length: usize,
    out: Option<&mut MaybeUninit<Box<bt_bytecode>>>,
) -> bt_result {
    attempt(|| {
        require!(out);
        // SAFETY: by the contract.
        let bytes = unsafe { memory::bytes(bytes, length, "bytes") }?;
        out.write(Box::new(bt_bytecode(Bytecode::from_bytes(bytes)?)));
        Ok(())
    })
}

/// Compiles a `.bt` file and its imports. Unless `folder` is null, no file outside it is read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_compile_file(
    path: *const c_char,
    folder: *const c_char,
    out: Option<&mut MaybeUninit<Box<bt_bytecode>>>,
) -> bt_result {
    attempt(|| {
        require!(out);
        // SAFETY: by the contract.
        let (path, folder) =
            unsafe { (memory::text(path, "path")?, memory::optional_text(folder, "folder")?) };
        out.write(Box::new(bt_bytecode(compile(Source::File { path, folder })?)));
        Ok(())
    })
}

/// Compiles text that imports nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_compile_source(
    text: *const c_char,
    length: usize,
    out: Option<&mut MaybeUninit<Box<bt_bytecode>>>,
) -> bt_result {
    attempt(|| {
        require!(out);
        // SAFETY: by the contract.
        let text = unsafe { memory::bytes(text.cast(), length, "text") }?;
        out.write(Box::new(bt_bytecode(compile(Source::Text(text))?)));
        Ok(())
    })
}

#[cfg_attr(not(feature = "compiler"), expect(dead_code, reason = "only the compiler reads it"))]
enum Source<'a> {
    File { path: &'a str, folder: Option<&'a str> },
    Text(&'a [u8]),
}

#[cfg(feature = "compiler")]
fn compile(source: Source<'_>) -> Outcome<Bytecode> {
    use bt_compiler::{Compiler, FileSystem};

    let compilation = match source {
        Source::File { path, folder } => Compiler::new()
            .compile(path.as_ref(), &folder.map(FileSystem::within).unwrap_or_default()),
        Source::Text(text) => Compiler::new().compile("main.bt".as_ref(), &[("main.bt", text)]),
    };
    compilation.into_result().map_err(|errors| Fault::new(crate::error::BT_ERROR_COMPILE, errors))
}

#[cfg(not(feature = "compiler"))]
fn compile(_: Source<'_>) -> Outcome<Bytecode> {
    let message = "this build of bt has no compiler; load bytecode from `bt build` instead";
    Err(Fault::new(crate::error::BT_ERROR_UNSUPPORTED, message))
}

/// Gives the bytes of a `.btc` file.
#[unsafe(no_mangle)]
pub extern "C" fn bt_bytecode_to_bytes(
    bytecode: Option<&bt_bytecode>,
    out: Option<&mut MaybeUninit<bt_buffer>>,
) -> bt_result {
    attempt(|| {
        require!(bytecode, out);
        out.write(bytecode.0.to_bytes().into());
        Ok(())
    })
}

/// Frees bytecode, unless it is null. Programs keep what they need of it.
#[unsafe(no_mangle)]
pub extern "C" fn bt_bytecode_free(bytecode: Option<Box<bt_bytecode>>) {
    drop(bytecode);
}

/// Links a tree, or the default one if `tree` is null. The error lists every leaf that the tree
/// calls and that is missing or mistyped, or can be given an enum value which it does not have.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_program_new(
    bytecode: Option<&bt_bytecode>,
    bindings: Option<&bt_bindings>,
    tree: *const c_char,
    out: Option<&mut MaybeUninit<Box<bt_program>>>,
) -> bt_result {
    attempt(|| {
        require!(bytecode, bindings, out);
        // SAFETY: by the contract.
        let tree = unsafe { memory::optional_text(tree, "tree") }?;
        let options = tree.map_or(LinkOptions::new(), |tree| LinkOptions::new().tree(tree));
        let program = BoundProgram::with_options(&bytecode.0, bindings.clone(), options)?;
        out.write(Box::new(bt_program(program)));
        Ok(())
    })
}

/// Frees a program, unless it is null. Its agents and crowds keep what they need of it.
#[unsafe(no_mangle)]
pub extern "C" fn bt_program_free(program: Option<Box<bt_program>>) {
    drop(program);
}
