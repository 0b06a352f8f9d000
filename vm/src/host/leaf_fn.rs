//! Lets ordinary Rust functions stand for leaves, with their signatures read from their types.

use alloc::string::String;
use alloc::vec::Vec;

use super::{Call, Request};
use crate::value::Data;

/// `Value` has no one type, and so fits no signature.
pub(super) fn type_of<T: Data>() -> String {
    T::signature().unwrap_or_else(|| "Value".into())
}

/// A function that [`Bindings`](super::Bindings) can call: `Fn(&mut H, Call, …) -> R`, with up to twelve more
/// parameters, each some [`Data`] other than [`Value`](crate::Value), or a `&mut` to some.
pub trait LeafFn<H: ?Sized, P, R>: Send + Sync + 'static {
    #[doc(hidden)]
    fn parameters() -> Vec<(bool, String)>;

    /// The function's parameters are the request's arguments from `first` on.
    #[doc(hidden)]
    fn call(&self, host: &mut H, request: &mut Request<'_>, first: usize) -> R;
}

/// How one parameter is passed. `Mode` keeps the two implementations from overlapping.
pub trait Parameter<Mode> {
    const BY_REF: bool;
    type Held: Data + Clone;
    type Lent<'a>;

    fn lend(held: &mut Self::Held) -> Self::Lent<'_>;
}

pub struct ByValue;
pub struct ByRef;

impl<T: Data + Clone> Parameter<ByValue> for T {
    const BY_REF: bool = false;
    type Held = T;
    type Lent<'a> = T;

    #[inline]
    fn lend(held: &mut T) -> T {
        held.clone()
    }
}

impl<T: Data + Clone + 'static> Parameter<ByRef> for &mut T {
    const BY_REF: bool = true;
    type Held = T;
    type Lent<'a> = &'a mut T;

    #[inline]
    fn lend(held: &mut T) -> &mut T {
        held
    }
}

macro_rules! leaf_fn {
    ($($index:literal $held:ident $parameter:ident $mode:ident),*) => {
        // The first bound lets the compiler infer the parameters; the second, lend them.
        impl<H: ?Sized, R, F, $($parameter: Parameter<$mode>, $mode),*> LeafFn<H, ($(($parameter, $mode),)*), R> for F
        where
            F: Fn(&mut H, Call, $($parameter),*) -> R + Send + Sync + 'static,
            F: for<'a> Fn(&mut H, Call, $($parameter::Lent<'a>),*) -> R,
        {
            fn parameters() -> Vec<(bool, String)> {
                alloc::vec![$(($parameter::BY_REF, type_of::<$parameter::Held>())),*]
            }

            #[inline]
            fn call(&self, host: &mut H, request: &mut Request<'_>, _first: usize) -> R {
                #[allow(clippy::too_many_arguments, reason = "it has as many as the leaf")]
                fn apply<H: ?Sized, R, $($parameter),*>(
                    function: impl Fn(&mut H, Call, $($parameter),*) -> R,
                    host: &mut H,
                    call: Call,
                    $($held: $parameter),*
                ) -> R {
                    function(host, call, $($held),*)
                }

                $(let mut $held: $parameter::Held = request.get(_first + $index);)*
                let result = apply(self, host, request.call(), $($parameter::lend(&mut $held)),*);
                // Only a string that the program lacks can be refused, and then the variable stays.
                $(if $parameter::BY_REF { request.set(_first + $index, $held).ok(); })*
                result
            }
        }
    };
}

macro_rules! leaf_fns {
    ([$($done:tt)*]) => { leaf_fn!($($done)*); };
    ([$($done:tt)*] ($($next:tt)*) $($rest:tt)*) => {
        leaf_fn!($($done)*);
        leaf_fns!([$($done)* $($next)*] $($rest)*);
    };
}

leaf_fns!([] (0 a0 P0 M0) (, 1 a1 P1 M1) (, 2 a2 P2 M2) (, 3 a3 P3 M3) (, 4 a4 P4 M4) (, 5 a5 P5 M5)
    (, 6 a6 P6 M6) (, 7 a7 P7 M7) (, 8 a8 P8 M8) (, 9 a9 P9 M9) (, 10 a10 P10 M10) (, 11 a11 P11 M11));
