//! How stored data is laid out as bytes. The macros here derive the writer and the reader of a
//! type from its one definition, so the two cannot drift apart.

use alloc::sync::Arc;
use alloc::vec::Vec;

use crate::error::LoadError;
use crate::hash::Hash;
use crate::value::Raw;

/// A type with a stored form. Every form takes at least one byte.
pub(crate) trait Wire: Sized {
    fn write(&self, out: &mut impl Sink);
    fn read(input: &mut &[u8]) -> Result<Self, LoadError>;
}

/// Where stored forms go: into a buffer, or into a checksum.
pub(crate) trait Sink {
    fn put(&mut self, bytes: &[u8]);
}

impl Sink for Vec<u8> {
    fn put(&mut self, bytes: &[u8]) {
        self.extend_from_slice(bytes);
    }
}

impl Sink for Hash {
    fn put(&mut self, bytes: &[u8]) {
        *self = self.bytes(bytes);
    }
}

/// Unsigned LEB128: seven bits a byte, least significant first.
impl Wire for u64 {
    fn write(&self, out: &mut impl Sink) {
        let mut rest = *self;
        while rest >= 0x80 {
            out.put(&[rest as u8 | 0x80]);
            rest >>= 7;
        }
        out.put(&[rest as u8]);
    }

    fn read(input: &mut &[u8]) -> Result<Self, LoadError> {
        let mut value = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = *input.split_off_first().ok_or(LoadError::malformed("it ends early"))?;
            let bits = u64::from(byte & 0x7f);
            if bits << shift >> shift != bits {
                break;
            }
            value |= bits << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(OUT_OF_RANGE)
    }
}

const OUT_OF_RANGE: LoadError = LoadError::malformed("a number is out of range");

impl Wire for u32 {
    fn write(&self, out: &mut impl Sink) {
        u64::from(*self).write(out);
    }

    fn read(input: &mut &[u8]) -> Result<Self, LoadError> {
        Self::try_from(u64::read(input)?).map_err(|_| OUT_OF_RANGE)
    }
}

impl Wire for bool {
    fn write(&self, out: &mut impl Sink) {
        out.put(&[u8::from(*self)]);
    }

    fn read(input: &mut &[u8]) -> Result<Self, LoadError> {
        match u64::read(input)? {
            0 => Ok(false),
            1 => Ok(true),
            _ => Err(OUT_OF_RANGE),
        }
    }
}

impl Wire for Raw {
    fn write(&self, out: &mut impl Sink) {
        self.low.write(out);
        self.high.write(out);
    }

    fn read(input: &mut &[u8]) -> Result<Self, LoadError> {
        Ok(Self { low: u64::read(input)?, high: u64::read(input)? })
    }
}

impl<T: Wire> Wire for Option<T> {
    fn write(&self, out: &mut impl Sink) {
        self.is_some().write(out);
        if let Some(value) = self {
            value.write(out);
        }
    }

    fn read(input: &mut &[u8]) -> Result<Self, LoadError> {
        bool::read(input)?.then(|| T::read(input)).transpose()
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn write(&self, out: &mut impl Sink) {
        (self.len() as u64).write(out);
        self.iter().for_each(|item| item.write(out));
    }

    // The vector grows as items arrive, so a false length allocates nothing.
    fn read(input: &mut &[u8]) -> Result<Self, LoadError> {
        (0..read_length(input)?).map(|_| T::read(input)).collect()
    }
}

impl Wire for Arc<str> {
    fn write(&self, out: &mut impl Sink) {
        (self.len() as u64).write(out);
        out.put(self.as_bytes());
    }

    fn read(input: &mut &[u8]) -> Result<Self, LoadError> {
        let length = read_length(input)?;
        let (text, rest) = input.split_at(length);
        *input = rest;
        str::from_utf8(text).map(Self::from).map_err(|_| LoadError::malformed("text is not UTF-8"))
    }
}

/// Reads a count of things that follow, which the remaining bytes must be able to hold.
fn read_length(input: &mut &[u8]) -> Result<usize, LoadError> {
    let length = u32::read(input)? as usize;
    if length > input.len() {
        return Err(LoadError::malformed("a length runs past the end"));
    }
    Ok(length)
}

/// Defines a struct that is stored as its fields in order.
macro_rules! stored_struct {
    ($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $ty:ty,)*
    }) => {
        $(#[$meta])*
        $vis struct $name { $($(#[$field_meta])* $field_vis $field: $ty,)* }

        impl $crate::bytecode::wire::Wire for $name {
            fn write(&self, out: &mut impl $crate::bytecode::wire::Sink) {
                $($crate::bytecode::wire::Wire::write(&self.$field, out);)*
            }

            fn read(input: &mut &[u8]) -> Result<Self, $crate::error::LoadError> {
                Ok(Self { $($field: $crate::bytecode::wire::Wire::read(input)?,)* })
            }
        }
    };
}

/// Defines an enum that is stored as its variant's number and then its fields. A number, once
/// released, keeps its meaning for good.
macro_rules! stored_enum {
    ($(#[$meta:meta])* $vis:vis enum $name:ident {
        $($(#[$variant_meta:meta])* $number:literal => $variant:ident $(($($field:ident: $ty:ty),+))?,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $vis enum $name { $($(#[$variant_meta])* $variant $(($($ty),+))?,)* }

        impl $crate::bytecode::wire::Wire for $name {
            fn write(&self, out: &mut impl $crate::bytecode::wire::Sink) {
                match self {
                    $(Self::$variant $(($($field),+))? => {
                        <u32 as $crate::bytecode::wire::Wire>::write(&$number, out);
                        $($($crate::bytecode::wire::Wire::write($field, out);)+)?
                    })*
                }
            }

            fn read(input: &mut &[u8]) -> Result<Self, $crate::error::LoadError> {
                match <u32 as $crate::bytecode::wire::Wire>::read(input)? {
                    $($number => Ok(Self::$variant $((
                        $(<$ty as $crate::bytecode::wire::Wire>::read(input)?),+
                    ))?),)*
                    _ => Err($crate::error::LoadError::malformed(
                        concat!("it holds an unknown ", stringify!($name)),
                    )),
                }
            }
        }
    };
}

pub(crate) use {stored_enum, stored_struct};
