//! The host's access to an agent's variables and events.

use core::fmt;
use core::hint::cold_path;
use core::marker::PhantomData;

use super::{Agent, Storage, StorageMut};
use crate::block::{Block, Place, WAKE};
use crate::bytecode::{EventId, Kind};
use crate::code::{AWAKE, Cell, Code, variable_key};
use crate::error::{Error, ErrorKind};
use crate::hash::Hash;
use crate::value::{Data, Value};

/// A blackboard variable of type `T`, from [`Program::var`](crate::Program::var).
///
/// It works for any program with a variable of that name and type, so it outlives a reload.
pub struct Var<T> {
    key: Key,
    ty: PhantomData<fn(T) -> T>,
}

/// Names a variable or an event in any program. Glue for other languages spells these out, so the
/// hash can never change.
#[derive(Clone, Copy, Debug)]
pub struct Key {
    /// Of its name, and a variable's type.
    pub hash: u64,
    /// Where it is in the program that it came from, and so the first place to look.
    pub index: u32,
}

impl<T> From<Key> for Var<T> {
    fn from(key: Key) -> Self {
        Self { key, ty: PhantomData }
    }
}

impl<T> From<Var<T>> for Key {
    fn from(var: Var<T>) -> Self {
        var.key
    }
}

impl<T> Var<T> {
    /// For generated glue, which knows a variable's type and its likely place with no program at
    /// hand. Other code uses [`Program::var`](crate::Program::var). If `T` is not the variable's
    /// type, using the result is an error.
    pub const fn declared(name: &str, signature: &str, index: u32) -> Self {
        Self { key: Key { hash: variable_key(name, signature), index }, ty: PhantomData }
    }
}

impl<T: Data> Var<T> {
    #[inline(always)]
    fn find(self, code: &Code) -> Result<&Cell, Error> {
        let Key { hash, index } = self.key;
        let fits = move |cell: &Cell| match T::TYPE {
            Some(ty) => cell.shaped_key == hash.wrapping_add(ty.shape().into()),
            None => cell.key == hash,
        };
        match code.interface.blackboard.get(index as usize) {
            Some(cell) if fits(cell) => Ok(cell),
            _ => {
                cold_path();
                let cell = search(code, hash).ok_or_else(missing)?;
                if fits(cell) { Ok(cell) } else { Err(unfit(code, cell)) }
            }
        }
    }
}

#[cold]
fn search(code: &Code, key: u64) -> Option<&Cell> {
    code.interface.blackboard.iter().find(|cell| cell.key == key)
}

#[cold]
fn missing() -> Error {
    Error::new(ErrorKind::UnknownName, "the agent's program has no variable of that name and type")
}

impl<T> Clone for Var<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Var<T> {}

impl<T> fmt::Debug for Var<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Var").field(&self.key.index).finish()
    }
}

/// An event, from [`Program::event`](crate::Program::event). It works for any program with an
/// event of that name.
#[derive(Clone, Copy, Debug)]
pub struct Event(Key);

impl From<Key> for Event {
    fn from(key: Key) -> Self {
        Self(key)
    }
}

impl From<Event> for Key {
    fn from(event: Event) -> Self {
        event.0
    }
}

impl Event {
    /// For generated glue, like [`Var::declared`].
    pub const fn declared(name: &str, index: u32) -> Self {
        Self(Key { hash: Hash::of(name.as_bytes()), index })
    }

    fn find(self, code: &Code) -> Result<EventId, Error> {
        let Key { hash, index } = self.0;
        if code.interface.event_keys.get(index as usize) == Some(&hash) {
            return Ok(EventId(index));
        }
        let missing =
            || Error::new(ErrorKind::UnknownName, "the agent's program has no event of that name");
        code.interface
            .event_keys
            .iter()
            .position(|&key| key == hash)
            .map(EventId::new)
            .ok_or_else(missing)
    }
}

impl<B, S: Storage<B>> Agent<B, S> {
    /// Reads a variable. It fails only if the agent's program does not have it.
    #[inline]
    pub fn get<T: Data>(&self, var: Var<T>) -> Result<T, Error> {
        let agent = self.storage.view();
        let code = agent.program.code();
        let cell = var.find(code)?;
        let place = Place::new(cell.place.at, T::TYPE.unwrap_or(cell.ty));
        Ok(T::load(agent.state.load(place), || cell.ty, code.module()))
    }

    /// Every blackboard variable, in the order declared.
    pub fn variables<'a>(&'a self) -> impl Iterator<Item = (&'a str, Value)>
    where
        B: 'a,
    {
        let agent = self.storage.view();
        let code = agent.program.code();
        code.module().blackboard().zip(&code.interface.blackboard).map(
            move |((_, variable, _), cell)| {
                (&*variable.name, code.module().value(cell.ty.kind, agent.state.load(cell.place)))
            },
        )
    }
}

impl<B, S: StorageMut<B>> Agent<B, S> {
    /// Writes a variable, and wakes the agent if that could matter to it.
    ///
    /// It fails if the agent's program does not have the variable, or the value is not of its
    /// type: a string must be one of the program's literals.
    #[inline(always)]
    pub fn set<T: Data>(&mut self, var: Var<T>, value: T) -> Result<(), Error> {
        let agent = self.storage.view_mut();
        let code = agent.program.code();
        let cell = var.find(code)?;
        let place = Place::new(cell.place.at, T::TYPE.unwrap_or(cell.ty));
        let value =
            value.store(T::narrow(cell.ty), code.module()).ok_or_else(|| unfit(code, cell))?;
        let old = agent.state.load(place);
        agent.state.store(place, value);
        if cell.watch.sees(T::narrow(cell.ty).kind, old, value) {
            agent.state.set_time(WAKE, AWAKE);
        }
        Ok(())
    }

    /// Raises an event for the agent's next tick. It fails only if the program does not have it.
    pub fn raise(&mut self, event: Event) -> Result<(), Error> {
        let agent = self.storage.view_mut();
        let code = agent.program.code();
        code.map.layout.raise(agent.state, event.find(code)?);
        Ok(())
    }
}

#[cold]
fn unfit(code: &Code, cell: &Cell) -> Error {
    let module = code.module();
    let variables = module.blackboard().zip(&code.interface.blackboard);
    let name = variables
        .filter(|(_, other)| other.key == cell.key)
        .map(|((_, variable, _), _)| &*variable.name)
        .next();
    let hint = if cell.ty.kind == Kind::String { ", one of the program's literals" } else { "" };
    let message = format_args!(
        "`{}` needs a value of type `{}`{hint}",
        name.unwrap_or_default(),
        module.type_name(cell.ty)
    );
    Error::new(ErrorKind::WrongType, message)
}
