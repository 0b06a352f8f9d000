//! Collects the constants that instructions and arguments name by address.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use crate::block::{Block, Width};
use crate::memory::{Address, CONSTANTS, FIRST_CONSTANTS, TRUE, ZERO};
use crate::value::{Plain, Raw};

pub(super) struct Constants {
    pub bytes: Vec<u8>,
    known: BTreeMap<(Width, Raw), Address>,
}

impl Constants {
    pub fn new() -> Self {
        let known = BTreeMap::from([((Width::Byte, true.raw()), TRUE)]);
        Self { bytes: FIRST_CONSTANTS.into(), known }
    }

    /// The address of a value. That of `none` is the address of zero.
    pub fn add(&mut self, width: Width, value: Raw) -> Address {
        if value == Raw::ZERO || value.is_none() {
            return ZERO;
        }
        *self.known.entry((width, value)).or_insert_with(|| {
            let at = self.bytes.len() as u32;
            self.bytes.resize(self.bytes.len() + width as usize, 0);
            self.bytes.write(at, width, value);
            CONSTANTS + at
        })
    }

    /// The value at an address, if it is a constant.
    pub fn get(&self, at: Address, width: Width) -> Option<Raw> {
        Some(self.bytes.read(at.checked_sub(CONSTANTS)?, width))
    }
}
