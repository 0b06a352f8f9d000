//! Reads programs, and writes files so that a failure leaves the old one whole.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use bt_compiler::{Compilation, Compiler, FileSystem};
use bt_grammar::{Encoding, EncodingError};
use bt_vm::Bytecode;

use crate::failure::{Failure, Outcome};
use crate::folders::Walk;
use crate::terminal::{self, BUSY};

pub fn compile(path: &Path) -> Outcome<Compilation> {
    refuse_scenario(path).map(|()| Compiler::new().compile(path, &FileSystem::new()))
}

/// A program from source or from bytecode, whichever the file holds.
pub struct Loaded {
    pub bytecode: Outcome<Bytecode>,
    /// Every file that it was read from, or that was looked for.
    pub files: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Warnings {
    Show,
    Hide,
}

pub fn load(path: &Path, warnings: Warnings) -> Loaded {
    if is_bytecode(path) {
        let bytecode = read(path).and_then(|bytes| {
            Bytecode::from_bytes(&bytes).map_err(|error| Failure::about(path, error))
        });
        return Loaded { bytecode, files: vec![path.into()] };
    }
    let compilation = match compile(path) {
        Ok(compilation) => compilation,
        Err(failure) => return Loaded { bytecode: Err(failure), files: vec![path.into()] },
    };
    if warnings == Warnings::Show && compilation.bytecode().is_some() {
        terminal::show_diagnostics(compilation.diagnostics());
    }
    let files = compilation.files().map(PathBuf::from).collect();
    Loaded { bytecode: compilation.into_result().map_err(Failure::from), files }
}

pub fn is_bytecode(path: &Path) -> bool {
    starts_with(path, b"\0btc") || has_extension(path, "btc")
}

pub fn is_recording(path: &Path) -> bool {
    starts_with(path, br#"{"format":"bt recording""#) || has_extension(path, "btr")
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

fn starts_with<const N: usize>(path: &Path, magic: &[u8; N]) -> bool {
    let mut start = [0; N];
    path.is_file()
        && fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *magic
}

pub fn read(path: &Path) -> Outcome<Vec<u8>> {
    let cause = match fs::metadata(path) {
        Ok(metadata) if metadata.is_dir() => "it is a folder".into(),
        Ok(metadata) if !metadata.is_file() => "it is not a regular file".into(),
        Err(error) if error.kind() == io::ErrorKind::NotFound => "there is no such file".into(),
        _ => match fs::read(path) {
            Ok(bytes) => return Ok(bytes),
            Err(error) => error.to_string(),
        },
    };
    Err(Failure::Message(format!("cannot read `{}`: {cause}", path.display())))
}

/// A file of text with `\n` line ends, and how to write it back as it was saved.
pub struct TextFile {
    pub text: String,
    pub encoding: Encoding,
}

impl From<String> for TextFile {
    fn from(text: String) -> Self {
        Self { text, encoding: Encoding::default() }
    }
}

impl TextFile {
    pub fn read(path: &Path) -> Outcome<Self> {
        let bytes = read(path)?;
        let text = bt_grammar::decode(&bytes).map_err(|error| {
            let at = error.before.len();
            let errors = [(at..at, error.to_string(), Some(EncodingError::HELP.into()))];
            bt_compiler::internal::in_file(path, &error.before, errors)
        })?;
        Ok(Self { text, encoding: Encoding::of(&bytes) })
    }
}

pub fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("bt")) && !path.is_dir()
}

/// One path for all the ways of naming a file.
pub fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

/// The scenario that was asked for, or else the one beside a program and of its name.
pub fn scenario_for(program: &Path, chosen: Option<PathBuf>) -> Option<PathBuf> {
    chosen.or_else(|| Some(program.with_extension("toml")).filter(|path| path.is_file()))
}

/// A file itself, or the wanted files in a folder. `lack` is the error if there are none.
pub fn search(path: &Path, is_wanted: fn(&Path) -> bool, lack: &str) -> Outcome<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut found = Vec::new();
    for entry in Walk::new(path) {
        let entry = entry.map_err(|error| Failure::about(path, error))?;
        if is_wanted(entry.path()) {
            found.push(entry.into_path());
        } else if entry.path_is_symlink()
            && let Err(error) = fs::metadata(entry.path())
        {
            // It may stand for a folder that was meant to be searched.
            let link = entry.path().display();
            terminal::warn(format_args!(
                "{BUSY}warning{BUSY:#}: cannot follow `{link}`: {error}\n"
            ));
        }
    }
    found.sort();
    if found.is_empty() { Err(Failure::about(path, lack)) } else { Ok(found) }
}

/// The files that are named, and the `.bt` files in the folders.
pub fn sources(paths: &[PathBuf]) -> impl Iterator<Item = Outcome<PathBuf>> {
    paths.iter().flat_map(|path| {
        match refuse_scenario(path)
            .and_then(|()| search(path, is_source, "there are no .bt files here"))
        {
            Ok(found) => found.into_iter().map(Ok).collect(),
            Err(failure) => vec![Err(failure)],
        }
    })
}

/// Read as a program, a scenario or a recording would give errors that are beside the point.
pub fn refuse_scenario(path: &Path) -> Outcome {
    let advice = match path.is_file() {
        true if has_extension(path, "toml") => {
            "this is a scenario, not a program; give it to `bt test`, or to `--scenario`"
        }
        true if is_recording(path) => {
            "this is a recording, not a program; give it to `bt run`, or to `bt ui`"
        }
        _ => return Ok(()),
    };
    Err(Failure::about(path, advice))
}

/// Writes what was made from `sources`. It may replace none of them, and nothing else of bt's that
/// cannot be made again.
pub fn write_output<'a>(
    path: &Path,
    bytes: &[u8],
    mut sources: impl Iterator<Item = &'a Path>,
) -> Outcome {
    if let Ok(target) = path.canonicalize() {
        let is_input =
            sources.any(|source| source.canonicalize().is_ok_and(|source| source == target));
        let sorts = [
            (is_input || is_source(&target) || is_source(path), "a source file"),
            (has_extension(&target, "toml") || has_extension(path, "toml"), "a scenario"),
            (is_recording(&target), "a recording"),
            (starts_with(&target, b"\0bts"), "a save"),
            (starts_with(&target, b"\0btg"), "a group's save"),
        ];
        if let Some((_, sort)) = sorts.iter().find(|(is_one, _)| *is_one) {
            let refusal = format!("the output would overwrite {sort}; choose another name");
            return Err(Failure::about(path, refusal));
        }
    }
    write(path, bytes)
}

/// The new file appears whole or not at all.
pub fn write(path: &Path, bytes: &[u8]) -> Outcome {
    replace(path, bytes)
        .map_err(|error| Failure::Message(format!("cannot write `{}`: {error}", path.display())))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // A device or a pipe cannot be replaced, and a folder must give its own error.
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return fs::write(path, bytes);
    }
    // Renaming would get round it, and version control may have locked the file that way.
    if existing.as_ref().is_some_and(|metadata| metadata.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    // A link stays a link.
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if !folder.is_dir() {
        return Err(io::Error::new(io::ErrorKind::NotFound, "its folder does not exist"));
    }
    // Unlike a plain temporary file, this one gets the permissions of any new file.
    let mut file = tempfile::Builder::new()
        .prefix(".bt-")
        .make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(bytes)?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|error| error.error)
}
