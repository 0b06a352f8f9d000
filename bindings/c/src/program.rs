//! Loading, compiling and linking.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::ptr;

use bt_vm::{Bytecode, Limits, LinkOptions};

use crate::BoundProgram;
use crate::bindings::bt_bindings;
use crate::error::{Fault, Outcome, attempt, bt_result, require};
use crate::limits::{self, bt_limit};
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
    // SAFETY: the caller's promise is passed on.
    unsafe { bt_bytecode_from_bytes_within(bytes, length, ptr::null(), 0, out) }
}

/// Like `bt_bytecode_from_bytes`, with lower limits. They stay with the bytecode, and also hold when
/// it is linked, and when its agents are restored or have others attached.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_bytecode_from_bytes_within(
    bytes: *const u8,
    length: usize,
    limits: *const bt_limit,
    limit_count: usize,
    out: Option<&mut MaybeUninit<Box<bt_bytecode>>>,
) -> bt_result {
    attempt(|| {
        require!(out);
        // SAFETY: by the contract.
        let bytes = unsafe { memory::array(bytes, length, "bytes") }?;
        // SAFETY: by the contract.
        let limits = unsafe { limits::read(limits, limit_count) }?;
        out.write(Box::new(bt_bytecode(Bytecode::from_bytes_within(bytes, limits)?)));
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
    // SAFETY: the caller's promise is passed on.
    unsafe { bt_compile_file_within(path, folder, ptr::null(), 0, out) }
}

/// Like `bt_compile_file`, with lower limits, which stay with the bytecode.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_compile_file_within(
    path: *const c_char,
    folder: *const c_char,
    limits: *const bt_limit,
    limit_count: usize,
    out: Option<&mut MaybeUninit<Box<bt_bytecode>>>,
) -> bt_result {
    attempt(|| {
        require!(out);
        // SAFETY: by the contract.
        let (path, folder) =
            unsafe { (memory::text(path, "path")?, memory::optional_text(folder, "folder")?) };
        // SAFETY: by the contract.
        let limits = unsafe { limits::read(limits, limit_count) }?;
        out.write(Box::new(bt_bytecode(compile(Source::File { path, folder }, limits)?)));
        Ok(())
    })
}

/// Compiles text that imports no file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_compile_source(
    text: *const c_char,
    length: usize,
    out: Option<&mut MaybeUninit<Box<bt_bytecode>>>,
) -> bt_result {
    // SAFETY: the caller's promise is passed on.
    unsafe { bt_compile_source_within(text, length, ptr::null(), 0, out) }
}

/// Like `bt_compile_source`, with lower limits, which stay with the bytecode.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_compile_source_within(
    text: *const c_char,
    length: usize,
    limits: *const bt_limit,
    limit_count: usize,
    out: Option<&mut MaybeUninit<Box<bt_bytecode>>>,
) -> bt_result {
    attempt(|| {
        require!(out);
        // SAFETY: by the contract.
        let text = unsafe { memory::array(text.cast(), length, "text") }?;
        // SAFETY: by the contract.
        let limits = unsafe { limits::read(limits, limit_count) }?;
        out.write(Box::new(bt_bytecode(compile(Source::Text(text), limits)?)));
        Ok(())
    })
}

#[cfg_attr(not(feature = "compiler"), expect(dead_code, reason = "only the compiler reads it"))]
enum Source<'a> {
    File { path: &'a str, folder: Option<&'a str> },
    Text(&'a [u8]),
}

#[cfg(feature = "compiler")]
fn compile(source: Source<'_>, limits: Limits) -> Outcome<Bytecode> {
    use bt_compiler::{Compiler, FileSystem};

    let compiler = Compiler::new().limits(limits);
    let compilation = match source {
        Source::File { path, folder } => {
            compiler.compile(path.as_ref(), &folder.map(FileSystem::within).unwrap_or_default())
        }
        Source::Text(text) => compiler.compile("main.bt".as_ref(), &[("main.bt", text)]),
    };
    compilation.into_result().map_err(|errors| Fault::new(crate::error::BT_ERROR_COMPILE, errors))
}

#[cfg(not(feature = "compiler"))]
fn compile(_: Source<'_>, _: Limits) -> Outcome<Bytecode> {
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
