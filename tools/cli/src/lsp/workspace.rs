//! The editor's buffers, the files around them, and the programs that they make up.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use lsp_types::{InitializeParams, Uri, WorkspaceFoldersChangeEvent};

use super::Answer;
use super::analysis::Analysis;
use super::buffers::{Buffer, Buffers};
use super::uri::{path_of, uri_of, without_dots};
use crate::files;
use crate::folders::Walk;
use crate::programs::{Programs, key};

/// How many entries of a folder are looked at in passing, as when a file is opened. An editor that
/// was started in a home folder must not have it searched for minutes.
const QUICK_SEARCH: usize = 50_000;

/// The same for a request that is wrong if it misses a file, and so is worth waiting for.
const FULL_SEARCH: usize = 2_000_000;

/// A file is known by its [`key`], but a main file by its name, on which its imports depend.
/// Files are searched, read and compiled only when something is asked.
#[derive(Default)]
pub struct Workspace {
    folders: BTreeSet<PathBuf>,
    pub buffers: Buffers,
    /// The source files on disk, under the editor's names for their folders.
    found: BTreeSet<PathBuf>,
    is_searched: bool,
    programs: Programs,
    /// The buffers that have changed since `programs` was last known to hold.
    edited: BTreeSet<PathBuf>,
    /// By main file.
    analyses: BTreeMap<PathBuf, Rc<Analysis>>,
    /// The first folder that was too large for a quick search, and whether the user has been told.
    pub too_large: Option<PathBuf>,
    has_warned: bool,
    /// Whether the editor can fill in a completion that has places for the cursor.
    pub takes_snippets: bool,
}

impl Workspace {
    pub fn new(parameters: &InitializeParams) -> Self {
        #[expect(deprecated, reason = "older editors send only this")]
        let root = &parameters.root_uri;
        let folders =
            parameters.workspace_folders.iter().flatten().map(|folder| &folder.uri).chain(root);
        let documents = parameters.capabilities.text_document.as_ref();
        let item = documents.and_then(|can| can.completion.as_ref()?.completion_item.as_ref());
        let takes_snippets = item.is_some_and(|item| item.snippet_support == Some(true));
        Self { folders: folders.map(path_of).collect(), takes_snippets, ..Self::default() }
    }

    pub fn of_folders(folders: BTreeSet<PathBuf>) -> Self {
        Self { folders, ..Self::default() }
    }

    pub fn change_folders(&mut self, change: &WorkspaceFoldersChangeEvent) {
        for folder in &change.removed {
            self.folders.remove(&path_of(&folder.uri));
        }
        self.folders.extend(change.added.iter().map(|folder| path_of(&folder.uri)));
        self.forget_disk();
    }

    pub fn edit(&mut self, uri: Uri, version: i32, text: String) {
        let path = key(&path_of(&uri));
        self.analyses.retain(|_, analysis| !analysis.depends_on(&path));
        self.edited.insert(path.clone());
        self.buffers.0.insert(path, Buffer::new(uri, version, text));
    }

    pub fn close(&mut self, uri: &Uri) {
        self.buffers.0.retain(|_, buffer| buffer.uri != *uri);
        self.forget_disk();
    }

    /// Any file may have changed.
    pub fn forget_disk(&mut self) {
        self.is_searched = false;
        self.analyses.clear();
    }

    /// Whether a change to a file or a folder could bear on a program.
    pub fn may_depend_on(&self, uri: &Uri) -> bool {
        let path = path_of(uri);
        files::is_source(&path)
            || self.programs.name(&key(&path)).is_some()
            || self.found.range(path.clone()..).next().is_some_and(|file| file.starts_with(&path))
    }

    /// Searches and reads everything afresh. The error says why some importers may still be unknown.
    pub fn search_fully(&mut self) -> Answer<()> {
        self.forget_disk();
        let gap = self.search(FULL_SEARCH);
        gap.or_else(|| self.programs.unreadable.clone()).map_or(Ok(()), Err)
    }

    /// Looks in the workspace's folders and beside each open file. Says what it had to leave out.
    fn search(&mut self, most: usize) -> Option<String> {
        let open = self.buffers.0.iter().flat_map(|(key, buffer)| {
            // For a linked file, these are the folder of the link and that of the file.
            [path_of(&buffer.uri), key.clone()].map(|path| path.with_file_name(""))
        });
        // Of the names of one folder, the editor's comes first and is kept.
        let mut beside = BTreeMap::new();
        open.for_each(|folder| _ = beside.entry(key(&folder)).or_insert(folder));
        let walks = (self.folders.iter().map(|folder| (folder, Walk::new(folder))))
            .chain(beside.values().map(|folder| (folder, Walk::shallow(folder))));

        let (mut found, mut gap) = (BTreeSet::new(), None);
        for (folder, mut walk) in walks {
            for entry in walk.by_ref().take(most) {
                match entry {
                    Ok(entry) if files::is_source(entry.path()) => {
                        found.insert(entry.into_path());
                    }
                    Err(error) if !error.io_error().is_some_and(is_absence) => {
                        gap = Some(error.to_string())
                    }
                    _ => {}
                }
            }
            if walk.next().is_some() {
                gap = Some(format!("`{}` holds more than {most} files", folder.display()));
                self.too_large.get_or_insert_with(|| folder.clone());
                // What a fuller search has found there is not forgotten.
                found.extend(self.found.iter().filter(|file| file.starts_with(folder)).cloned());
            }
        }
        (self.found, self.is_searched) = (found, true);
        self.find_programs();
        gap
    }

    fn find_programs(&mut self) {
        // The first name of a file is the one that the editor is given.
        let (inside, outside): (Vec<_>, Vec<_>) = (self.found.iter().cloned())
            .partition(|file| self.folders.iter().any(|folder| file.starts_with(folder)));
        let open = self.buffers.0.values().map(|buffer| path_of(&buffer.uri));
        self.programs = Programs::new(open.chain(inside).chain(outside), &self.buffers);
        self.edited.clear();
    }

    fn refresh(&mut self) {
        if !self.is_searched {
            self.search(QUICK_SEARCH);
        }
        let holds = std::mem::take(&mut self.edited).iter().all(|path| {
            let buffer = self.buffers.0.get(path);
            buffer.is_some_and(|buffer| self.programs.hold_for(path, &buffer.document.text))
        });
        if !holds {
            self.find_programs();
        }
    }

    /// Something that the user should be told, once.
    pub fn take_warning(&mut self) -> Option<String> {
        let folder = self.too_large.as_ref().filter(|_| !self.has_warned)?;
        self.has_warned = true;
        Some(format!(
            "`{}` holds more than {QUICK_SEARCH} files, so a .bt file may be checked without the \
             programs that import it. Add the folder of your trees to the workspace.",
            folder.display()
        ))
    }

    pub fn buffer(&self, uri: &Uri) -> Answer<&Buffer> {
        self.buffers
            .0
            .get(&key(&path_of(uri)))
            .ok_or_else(|| format!("{} is not open", uri.as_str()))
    }

    /// Of the buffer that is open under this very name.
    pub fn version(&self, uri: &Uri) -> Option<i32> {
        self.buffer(uri).ok().filter(|buffer| buffer.uri == *uri).map(|buffer| buffer.version)
    }

    /// A file as the editor would name it, which may be by way of a link.
    pub fn uri(&self, path: &Path) -> Option<Uri> {
        if let Some(buffer) = self.buffers.0.get(path) {
            return Some(buffer.uri.clone());
        }
        let name = self.programs.name(path).map(without_dots).filter(|name| key(name) == path);
        uri_of(name.as_deref().unwrap_or(path))
    }

    /// The main file of each program that a file is part of.
    pub fn mains(&mut self, path: &Path) -> BTreeSet<PathBuf> {
        self.refresh();
        self.programs.mains_of(path)
    }

    pub fn is_analysed(&self, main: &Path) -> bool {
        self.analyses.contains_key(main)
    }

    pub fn analysis(&mut self, main: PathBuf) -> Rc<Analysis> {
        let analyse = |main: &PathBuf| Analysis::new(main, &self.buffers).into();
        self.analyses.entry(main).or_insert_with_key(analyse).clone()
    }

    /// The first program that a file is part of. An importer with errors may never get as far as
    /// reading the file, which then stands alone.
    pub fn program(&mut self, path: &Path) -> Rc<Analysis> {
        let mains = self.mains(path).into_iter();
        let first = mains.map(|main| self.analysis(main)).find(|it| it.file(path).is_some());
        first.unwrap_or_else(|| self.analysis(self.programs.name(path).unwrap_or(path).into()))
    }

    /// Each program that any of the files is part of.
    pub fn programs<'a>(&mut self, paths: impl Iterator<Item = &'a PathBuf>) -> Vec<Rc<Analysis>> {
        let mut mains = BTreeSet::new();
        for path in paths {
            mains.extend(self.mains(path));
            mains.insert(self.program(path).main.clone());
        }
        mains.into_iter().map(|main| self.analysis(main)).collect()
    }
}

fn is_absence(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::NotFound
}
