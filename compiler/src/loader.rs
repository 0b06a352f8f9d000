//! How the compiler reads files.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use bt_vm::Limit;

/// Where source files come from: a disk, an archive, an editor's buffers.
///
/// An array or a slice of `(path, text)` pairs is a loader.
pub trait Loader {
    /// The bytes of a file.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// One path for all the ways of naming a file, so that it is imported once. By default `.` and
    /// `..` are resolved without looking at any disk.
    fn identify(&self, path: &Path) -> PathBuf {
        normalize(path)
    }
}

/// Reads files from disk.
///
/// ```
/// let for_mods = bt_compiler::FileSystem::within("mods/bandits");
/// ```
#[derive(Clone, Debug, Default)]
pub struct FileSystem {
    folder: Option<PathBuf>,
}

impl FileSystem {
    /// Reads any file.
    pub fn new() -> Self {
        Self::default()
    }

    /// Refuses every file outside a folder, even by way of a symbolic link.
    pub fn within(folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()) }
    }
}

impl Loader for FileSystem {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if let Some(folder) = &self.folder {
            // A file outside is refused alike whether or not it exists.
            let existing =
                path.ancestors().find_map(|part| Path::new(".").join(part).canonicalize().ok());
            let inside = folder.canonicalize()?;
            if !existing.is_some_and(|existing| existing.starts_with(inside)) {
                return Err(io::Error::new(
                    io::ErrorKind::PermissionDenied,
                    format!("it is outside `{}`", folder.display()),
                ));
            }
        }
        // Opening a pipe could block for ever.
        match fs::metadata(path)?.file_type() {
            kind if kind.is_file() => {}
            kind if kind.is_dir() => {
                return Err(io::Error::new(io::ErrorKind::IsADirectory, "it is a folder"));
            }
            _ => {
                return Err(io::Error::new(
                    io::ErrorKind::InvalidInput,
                    "it is not a regular file",
                ));
            }
        }
        let mut bytes = Vec::new();
        // UTF-16 takes up to twice the bytes. A file cut off here is over the limit in any case.
        File::open(path)?.take(2 * Limit::SourceBytes.most() + 4).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn identify(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| normalize(path))
    }
}

impl<P: AsRef<Path>, T: AsRef<[u8]>> Loader for &[(P, T)] {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let path = normalize(path);
        let file = self.iter().find(|(name, _)| normalize(name.as_ref()) == path);
        file.map(|(_, text)| text.as_ref().to_vec()).ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

impl<P: AsRef<Path>, T: AsRef<[u8]>, const N: usize> Loader for [(P, T); N] {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        Loader::read(&self.as_slice(), path)
    }
}

pub(crate) fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
            other => normal.push(other),
        }
    }
    normal
}
