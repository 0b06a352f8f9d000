//! The editor's buffers, the files around them, and which programs each is part of.
//!
//! An imported file may name what its importer declares, so a file is analysed as part of each
//! program that has it, and by itself only if nothing imports it.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use bt_compiler::{FileSystem, Loader};
use bt_grammar::Encoding;
use lsp_types::{InitializeParams, Uri};
use walkdir::WalkDir;

use super::Answer;
use super::analysis::Analysis;
use super::document::{Document, path_of, uri_of};
use crate::{files, source_map};

/// An editor that was started in a home folder must not have it searched for minutes.
const MOST_SEARCHED: usize = 50_000;

/// Every path in it is a [`key`].
pub struct Workspace {
    folders: Vec<PathBuf>,
    pub buffers: Buffers,
    imports: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// By main file.
    analyses: BTreeMap<PathBuf, Rc<Analysis>>,
}

/// Reads a file from the editor if it is open there, and else from disk.
#[derive(Default)]
pub struct Buffers(pub BTreeMap<PathBuf, Buffer>);

pub struct Buffer {
    pub uri: Uri,
    pub version: i32,
    pub document: Document,
    pub line_end: &'static str,
}

impl Buffers {
    /// The files as they would be with some other texts.
    pub fn with(&self, texts: impl IntoIterator<Item = (PathBuf, String)>) -> Trial<'_> {
        Trial { buffers: self, texts: texts.into_iter().collect() }
    }
}

pub struct Trial<'a> {
    buffers: &'a Buffers,
    texts: BTreeMap<PathBuf, String>,
}

impl Loader for Trial<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.texts
            .get(&key(path))
            .map_or_else(|| self.buffers.read(path), |text| Ok(text.clone().into()))
    }

    fn identify(&self, path: &Path) -> PathBuf {
        key(path)
    }
}

impl Loader for Buffers {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.0.get(&key(path)) {
            Some(buffer) => Ok(buffer.document.text.as_bytes().into()),
            None => FileSystem::new().read(path),
        }
    }

    fn identify(&self, path: &Path) -> PathBuf {
        key(path)
    }
}

/// One path for all the ways of naming a file.
pub fn key(path: &Path) -> PathBuf {
    FileSystem::new().identify(path)
}

impl Workspace {
    pub fn new(parameters: &InitializeParams) -> Self {
        #[expect(deprecated, reason = "older editors send only this")]
        let root = &parameters.root_uri;
        let folders =
            parameters.workspace_folders.iter().flatten().map(|folder| &folder.uri).chain(root);
        let folders: BTreeSet<PathBuf> = folders.map(path_of).collect();
        Self {
            folders: Vec::from_iter(folders),
            buffers: Buffers::default(),
            imports: BTreeMap::new(),
            analyses: BTreeMap::new(),
        }
    }

    pub fn edit(&mut self, uri: Uri, version: i32, text: &str) {
        let (path, line_end) = (key(&path_of(&uri)), Encoding::of(text.as_bytes()).line_end());
        let text = bt_grammar::with_line_feeds(text.into());
        // The compiler would drop a byte-order mark, and count the first line differently.
        let text =
            text.strip_prefix('\u{feff}').map_or_else(|| text.clone(), |rest| format!(" {rest}"));
        self.imports.insert(path.clone(), imports(&path, &text));
        self.analyses.retain(|_, analysis| !analysis.depends_on(&path));
        self.buffers
            .0
            .insert(path, Buffer { uri, version, document: Document::new(text.into()), line_end });
    }

    pub fn close(&mut self, uri: &Uri) {
        self.buffers.0.retain(|_, buffer| buffer.uri != *uri);
        self.scan();
    }

    /// Looks at the disk again: in the workspace's folders, and beside each open file.
    pub fn scan(&mut self) {
        let beside: BTreeSet<&Path> =
            self.buffers.0.keys().filter_map(|path| path.parent()).collect();
        let folders = beside
            .into_iter()
            .map(|folder| WalkDir::new(folder).max_depth(1))
            .chain(self.folders.iter().map(WalkDir::new));
        let found = folders.flat_map(|folder| files::walk(folder).flatten().take(MOST_SEARCHED));
        let paths: BTreeSet<PathBuf> = found
            .filter(|path| files::is_source(path))
            .map(|path| key(&path))
            .chain(self.buffers.0.keys().cloned())
            .collect();
        let read = |path: PathBuf| {
            let imports =
                imports(&path, &bt_grammar::decode(&self.buffers.read(&path).ok()?).ok()?);
            Some((path, imports))
        };
        self.imports = paths.into_iter().filter_map(read).collect();
        self.analyses.clear();
    }

    pub fn buffer(&self, uri: &Uri) -> Answer<&Buffer> {
        self.buffers
            .0
            .get(&key(&path_of(uri)))
            .ok_or_else(|| format!("{} is not open", uri.as_str()))
    }

    pub fn version(&self, uri: &Uri) -> Option<i32> {
        self.buffer(uri).ok().map(|buffer| buffer.version)
    }

    pub fn uri(&self, path: &Path) -> Option<Uri> {
        self.buffers.0.get(path).map(|buffer| buffer.uri.clone()).or_else(|| uri_of(path))
    }

    /// The programs that a file is part of. There is at least one.
    pub fn programs(&mut self, path: &Path) -> Vec<Rc<Analysis>> {
        let importers = |file: &Path| -> Vec<&PathBuf> {
            self.imports
                .iter()
                .filter(|(_, imports)| imports.iter().any(|import| import == file))
                .map(|(importer, _)| importer)
                .collect()
        };
        let (mut seen, mut waiting, mut mains) =
            (BTreeSet::from([path]), vec![path], BTreeSet::new());
        while let Some(file) = waiting.pop() {
            let importers = importers(file);
            if importers.is_empty() {
                mains.insert(file.to_owned());
            }
            waiting.extend(
                importers
                    .into_iter()
                    .map(PathBuf::as_path)
                    .filter(|importer| seen.insert(importer)),
            );
        }
        // Files that import one another have no main one.
        if mains.is_empty() {
            mains.insert(path.into());
        }
        let analyse = |main: PathBuf| {
            self.analyses
                .entry(main)
                .or_insert_with_key(|main| Analysis::new(main, &self.buffers).into())
                .clone()
        };
        mains.into_iter().map(analyse).collect()
    }
}

pub fn imported(from: &Path, written: &str) -> PathBuf {
    key(&bt_compiler::internal::import_path(from, written, &FileSystem::new()))
}

fn imports(path: &Path, text: &str) -> Vec<PathBuf> {
    source_map::imports(text).iter().map(|(written, _)| imported(path, written)).collect()
}
