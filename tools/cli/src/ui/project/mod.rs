//! The files of the opened program: follows their changes on disk, and saves the page's own.

mod line_ends;

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use bt_compiler::internal::library;
use bt_compiler::{Compilation, Compiler, FileSystem, Loader, Severity, internal};

use super::Answer;
use super::identity::Version;
use crate::lsp::disk::NewText;
use crate::programs::key;
use crate::{files, source_map};

pub const CONFLICT: &str = "the program has changed on disk, so this edit was not saved";

pub struct Project {
    pub main: PathBuf,
    pub compilation: Compilation,
    /// What each file held when it was compiled. `None` is for one that could not be read.
    seen: Contents,
    pub undo: Vec<Step>,
    pub redo: Vec<Step>,
    /// The user has been told that some programs around this one cannot be found.
    pub knows_of_gap: bool,
}

type Contents = HashMap<PathBuf, Option<Vec<u8>>>;

/// What takes an edit back, or makes it again.
#[derive(Clone)]
pub struct Step {
    pub rewrites: Vec<Rewrite>,
    /// The ids of the boxes that it leads to.
    pub version: Rc<Version>,
}

/// New bytes for a file, which must still hold the old ones. A rename can also reach files that
/// are not part of the program.
#[derive(Clone)]
pub struct Rewrite {
    pub path: PathBuf,
    before: Vec<u8>,
    pub after: Vec<u8>,
}

/// Rewrites with which the program compiles, and that are not yet on disk.
pub struct Trial {
    pub rewrites: Vec<Rewrite>,
    pub compilation: Compilation,
    seen: Contents,
}

/// Notes what it reads. A file that is being rewritten is read as it will be, and any other only once.
struct Reading<'a> {
    rewrites: &'a [Rewrite],
    seen: std::cell::RefCell<Contents>,
}

impl Loader for Reading<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let key = self.identify(path);
        if let Some(Some(bytes)) = self.seen.borrow().get(&key) {
            return Ok(bytes.clone());
        }
        let rewrite = self.rewrites.iter().find(|rewrite| rewrite.path == key);
        let bytes = rewrite.map_or_else(|| FileSystem::new().read(path), |it| Ok(it.after.clone()));
        self.seen.borrow_mut().insert(key, bytes.as_ref().ok().cloned());
        bytes
    }

    fn identify(&self, path: &Path) -> PathBuf {
        FileSystem::new().identify(path)
    }
}

fn compile(main: &Path, rewrites: &[Rewrite]) -> (Compilation, Contents) {
    let reading = Reading { rewrites, seen: Default::default() };
    (Compiler::new().compile(main, &reading), reading.seen.into_inner())
}

impl Project {
    pub fn open(main: &Path) -> Self {
        let (compilation, seen) = compile(main, &[]);
        let (undo, redo) = Default::default();
        Self { main: main.into(), compilation, seen, undo, redo, knows_of_gap: false }
    }

    /// Says whether someone else has changed a file. Undoing would then lose their work, so it ends.
    pub fn refresh(&mut self) -> bool {
        let has_changed = self.has_changed();
        if has_changed {
            *self = Self { knows_of_gap: self.knows_of_gap, ..Self::open(&self.main) };
        }
        has_changed
    }

    fn has_changed(&self) -> bool {
        self.seen.iter().any(|(path, seen)| FileSystem::new().read(path).ok() != *seen)
    }

    pub fn has_file(&self, path: &Path) -> bool {
        self.seen.contains_key(path)
    }

    /// Where other programs that share its files are looked for: in the folders of those files, and
    /// in the current folder if that holds the program.
    pub fn folders(&self) -> BTreeSet<PathBuf> {
        let files = self.seen.iter().filter(|(_, bytes)| bytes.is_some());
        let own = files.filter_map(|(path, _)| Some(key(path).parent()?.to_owned()));
        let current = Some(key(Path::new("."))).filter(|it| key(&self.main).starts_with(it));
        let all = BTreeSet::from_iter(own.chain(current));
        let is_covered = |it: &&PathBuf| all.iter().any(|up| up != *it && it.starts_with(up));
        all.iter().filter(|folder| !is_covered(folder)).cloned().collect()
    }

    /// Takes a text for each of the program's files, and gives those that differ.
    pub fn new_texts(&self, texts: Vec<String>) -> Vec<NewText> {
        let all = internal::sources(&self.compilation).zip(texts);
        let changed = all.filter(|((_, old), new)| ***old != **new);
        changed
            .map(|((path, old), new)| NewText { path: path.into(), old: old.clone(), new })
            .collect()
    }

    /// Refuses rewrites after which the program could not run.
    pub fn try_out(&self, rewrites: Vec<Rewrite>) -> Answer<Trial> {
        let (compilation, seen) = compile(&self.main, &rewrites);
        let mut diagnostics = compilation.diagnostics().iter();
        if let Some(error) = diagnostics.find(|found| found.severity() == Severity::Error) {
            return Err(
                Vec::from_iter([error.message()].into_iter().chain(error.help())).join("; ")
            );
        }
        drop(diagnostics);
        let has_start =
            |it: &Compilation| it.bytecode().is_some_and(|it| it.module().default_tree.is_some());
        if has_start(&self.compilation) && !has_start(&compilation) {
            return Err("agents would have no tree to start at".into());
        }
        Ok(Trial { rewrites, compilation, seen })
    }

    /// Writes all the files or none. Gives the rewrites that take the change back.
    pub fn save(&mut self, Trial { rewrites, compilation, seen }: Trial) -> Answer<Vec<Rewrite>> {
        // Compiling took time, so the disk is looked at once more.
        let is_as_expected =
            |it: &Rewrite| FileSystem::new().read(&it.path).is_ok_and(|now| now == it.before);
        if self.has_changed() || !rewrites.iter().all(is_as_expected) {
            return Err(CONFLICT.into());
        }
        for (index, Rewrite { path, after, .. }) in rewrites.iter().enumerate() {
            files::write(path, after).map_err(|failure| {
                rewrites[..index]
                    .iter()
                    .for_each(|done| _ = files::write(&done.path, &done.before));
                failure.to_string()
            })?;
        }
        (self.compilation, self.seen) = (compilation, seen);
        let back = |Rewrite { path, before, after }| Rewrite { path, before: after, after: before };
        Ok(rewrites.into_iter().map(back).collect())
    }
}

impl Rewrite {
    /// It keeps the file's encoding and line ends.
    pub fn new(NewText { path, old, new }: &NewText) -> Answer<Self> {
        // That would let the page read and write any file.
        if file_imports(old) != file_imports(new) {
            return Err("imports cannot be changed from here".into());
        }
        let before = FileSystem::new().read(path).map_err(|_| CONFLICT)?;
        if !bt_grammar::decode(&before).is_ok_and(|now| now == **old) {
            return Err(CONFLICT.into());
        }
        let after = line_ends::encode_like(&before, old, new);
        Ok(Self { path: FileSystem::new().identify(path), before, after })
    }
}

/// All but that of the standard library, which comes with the first of its trees that is added.
fn file_imports(text: &str) -> Vec<String> {
    let written = source_map::imports(text).into_iter().map(|(written, _)| written);
    written.filter(|written| written != library::IMPORT).collect()
}
