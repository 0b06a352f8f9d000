//! The frame around every stored file: magic, version, contents, checksum.

use alloc::vec::Vec;

use super::wire::{Input, Wire};
use crate::error::LoadError;
use crate::hash::Hash;

/// The format that is written, and the newest that is read. See [`wire`](super::wire) for why
/// additions need no new one.
const VERSION: u32 = 2;

/// One kind of stored file.
pub(crate) struct Envelope {
    pub magic: [u8; 4],
    /// What to call the contents in an error.
    pub name: &'static str,
}

impl Envelope {
    pub fn seal(&self, contents: &impl Wire) -> Vec<u8> {
        let mut bytes = Vec::from(self.magic);
        bytes.extend(VERSION.to_le_bytes());
        contents.write(&mut bytes);
        bytes.extend(Hash::of(&bytes).to_le_bytes());
        bytes
    }

    pub fn open<T: Wire>(&self, bytes: &[u8]) -> Result<T, LoadError> {
        let rest = bytes
            .strip_prefix(&self.magic)
            .ok_or(LoadError::WrongFormat { expected: self.name })?;
        let (version, rest) = rest.split_first_chunk().ok_or(LoadError::Damaged)?;
        // The version comes before the checksum, which a newer format may compute differently.
        let version = u32::from_le_bytes(*version);
        if version > VERSION {
            return Err(LoadError::NewerVersion { found: version, supported: VERSION });
        }
        let (rest, checksum) = rest.split_last_chunk::<8>().ok_or(LoadError::Damaged)?;
        if version == 0
            || Hash::of(&bytes[..bytes.len() - checksum.len()]).to_le_bytes() != *checksum
        {
            return Err(LoadError::Damaged);
        }
        let mut input = Input { bytes: rest, version };
        let contents = T::read(&mut input)?;
        if !input.bytes.is_empty() {
            return Err(LoadError::malformed("bytes follow its end"));
        }
        Ok(contents)
    }
}
