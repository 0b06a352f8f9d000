//! The frame around every stored file: magic, version, contents, checksum.

use alloc::vec::Vec;

use super::wire::Wire;
use crate::error::LoadError;
use crate::hash::Hash;

/// One kind of stored file.
pub(crate) struct Envelope {
    pub magic: [u8; 4],
    /// The version that this build writes, and the newest that it reads.
    pub version: u32,
    /// What to call the contents in an error.
    pub name: &'static str,
}

impl Envelope {
    pub fn seal(&self, contents: &impl Wire) -> Vec<u8> {
        let mut bytes = Vec::from(self.magic);
        bytes.extend(self.version.to_le_bytes());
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
        if version > self.version {
            return Err(LoadError::NewerVersion { found: version, supported: self.version });
        }
        let (mut rest, checksum) = rest.split_last_chunk::<8>().ok_or(LoadError::Damaged)?;
        if version == 0
            || Hash::of(&bytes[..bytes.len() - checksum.len()]).to_le_bytes() != *checksum
        {
            return Err(LoadError::Damaged);
        }
        let contents = T::read(&mut rest)?;
        if !rest.is_empty() {
            return Err(LoadError::malformed("bytes follow its end"));
        }
        Ok(contents)
    }
}
