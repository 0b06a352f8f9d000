//! Converts between the tests' values and the Rust types that a host uses.

use bt_vm::{Duration, Enum, Handle, SharedStr, Value, Vec3};

use crate::values::{MOODS, Val, WORDS};

pub trait Native {
    fn to_val(&self) -> Val;
    /// Panics if the value is of another type.
    fn from_val(value: Val) -> Self;
}

/// The programs' enum, as the position of a value in [`MOODS`].
#[derive(Clone, Copy)]
pub struct Mood(usize);

impl Enum for Mood {
    const NAME: &'static str = "Mood";
    const VALUES: &'static [(Self, &'static str)] =
        &[(Self(0), MOODS[0]), (Self(1), MOODS[1]), (Self(2), MOODS[2])];

    fn index(self) -> usize {
        self.0
    }
}

fn position(texts: &[&str], text: &str) -> usize {
    texts.iter().position(|each| *each == text).unwrap()
}

macro_rules! native {
    ($($rust:ty = $variant:ident, |$native:ident| $inward:expr, |$held:ident| $outward:expr;)*) => {$(
        impl Native for $rust {
            fn to_val(&self) -> Val {
                let $native = self;
                Val::$variant($inward)
            }

            fn from_val(value: Val) -> Self {
                let Val::$variant($held) = value else { panic!("{value:?} is of the wrong type") };
                $outward
            }
        }
    )*};
}

native! {
    bool = Bool, |value| *value, |value| value;
    i32 = Int, |value| *value, |value| value;
    f32 = Float, |value| *value, |value| value;
    Duration = Nanos, |length| length.as_nanos(), |nanos| Duration::from_nanos(nanos);
    Vec3 = Vec3, |vector| (*vector).into(), |parts| parts.into();
    Handle = Handle, |handle| handle.0, |bits| Handle(bits);
    Mood = Mood, |mood| MOODS[mood.0], |name| Mood(position(&MOODS, name));
    SharedStr = Word, |text| WORDS[position(&WORDS, text)], |text| text.into();
}

impl<T: Native> Native for Option<T> {
    fn to_val(&self) -> Val {
        self.as_ref().map_or(Val::None, T::to_val)
    }

    fn from_val(value: Val) -> Self {
        (value != Val::None).then(|| T::from_val(value))
    }
}

impl Native for Value {
    fn to_val(&self) -> Val {
        match self {
            Self::None => Val::None,
            Self::Bool(value) => value.to_val(),
            Self::Int(value) => value.to_val(),
            Self::Float(value) => value.to_val(),
            Self::Duration(value) => value.to_val(),
            Self::Vec3(value) => value.to_val(),
            Self::Handle(value) => value.to_val(),
            Self::String(text) => text.to_val(),
            Self::Enum(name) => Val::Mood(MOODS[position(&MOODS, name)]),
            _ => panic!("the random programs have no type for {self:?}"),
        }
    }

    fn from_val(value: Val) -> Self {
        match value {
            Val::None => Self::None,
            Val::Bool(value) => Self::Bool(value),
            Val::Int(value) => Self::Int(value),
            Val::Float(value) => Self::Float(value),
            Val::Nanos(nanos) => Self::Duration(Duration::from_nanos(nanos)),
            Val::Vec3(parts) => Self::Vec3(parts.into()),
            Val::Handle(bits) => Self::Handle(Handle(bits)),
            Val::Mood(name) => Self::Enum(name.into()),
            Val::Word(text) => Self::String(text.into()),
        }
    }
}
