//! Shows agents to `bt ui`, and records them.

use std::cell::{RefCell, RefMut};
use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use bt_debug::Debugger;
use bt_debug::internal::tick_member;
use bt_vm::Duration;

use crate::agent::bt_agent;
use crate::bindings::Host;
use crate::crowd::bt_crowd;
use crate::error::{BT_ERROR_IO, Fault, Outcome, attempt, bt_result, require};
use crate::memory::{self, bt_buffer};
use crate::value::{self, bt_duration, bt_status};

/// Ticks agents for a game, so that `bt ui` can see them. It knows each by a name and its key, and
/// is for one thread at a time.
pub struct bt_debugger(RefCell<Debugger>);

impl bt_debugger {
    fn lock(&self) -> Outcome<RefMut<'_, Debugger>> {
        self.0.try_borrow_mut().map_err(|_| Fault::busy("debugger"))
    }
}

/// Makes a debugger that `bt ui --attach` can reach at a loopback address, such as `127.0.0.1:7457`.
/// If `address` is null it only records.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_debugger_new(
    address: *const c_char,
    out: Option<&mut MaybeUninit<*mut bt_debugger>>,
) -> bt_result {
    attempt(|| {
        require!(out);
        // SAFETY: by the contract.
        let debugger = match unsafe { memory::optional_text(address, "address") }? {
            Some(address) => Debugger::listen(address).map_err(|error| {
                Fault::new(BT_ERROR_IO, format_args!("cannot listen on {address}: {error}"))
            })?,
            None => Debugger::new(),
        };
        out.write(Box::into_raw(Box::new(bt_debugger(RefCell::new(debugger)))));
        Ok(())
    })
}

/// Frees a debugger, unless it is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_debugger_free(debugger: *mut bt_debugger) -> bt_result {
    attempt(|| {
        if !debugger.is_null() {
            // SAFETY: by the contract it is alive, so it was boxed above; and nothing borrows it.
            unsafe {
                drop((*debugger).lock()?);
                drop(Box::from_raw(debugger));
            }
        }
        Ok(())
    })
}

/// The body of a function about the agents of one name.
unsafe fn with(
    debugger: Option<&bt_debugger>,
    name: *const c_char,
    work: impl FnOnce(&mut Debugger, &str) -> Outcome,
) -> bt_result {
    attempt(|| {
        require!(debugger);
        // SAFETY: the caller's promise is passed on.
        work(&mut *debugger.lock()?, unsafe { memory::text(name, "name") }?)
    })
}

/// Gives the port that it listens on, or 0.
#[unsafe(no_mangle)]
pub extern "C" fn bt_debugger_port(
    debugger: Option<&bt_debugger>,
    out: Option<&mut MaybeUninit<u16>>,
) -> bt_result {
    attempt(|| {
        require!(debugger, out);
        out.write(debugger.lock()?.address().map_or(0, |address| address.port()));
        Ok(())
    })
}

/// Does `bt_agent_tick`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_debugger_tick(
    debugger: Option<&bt_debugger>,
    name: *const c_char,
    agent: bt_agent,
    host: *mut c_void,
    dt: bt_duration,
    status: Option<&mut MaybeUninit<bt_status>>,
) -> bt_result {
    let dt = Duration::from_nanos(dt);
    // The debugger gets the agent itself, or its crowd. It could not tell borrowed agents apart.
    let tick = |debugger: &mut Debugger, name: &str| {
        agent.check_tickable()?;
        Host::serve(host, |host| {
            // SAFETY: by the contract.
            let result = unsafe {
                if agent.is_alone() {
                    debugger.tick(name, &mut *agent.lone()?, host, dt)
                } else {
                    let (crowd, id) = agent.as_member()?;
                    tick_member(debugger, name, (&mut *crowd.lock()?, id), host, dt)?
                }
            };
            status.map(|status| status.write(value::status(result)));
            Ok(())
        })
    };
    // SAFETY: by the contract.
    unsafe { with(debugger, name, tick) }
}

/// Does `bt_crowd_tick`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_debugger_tick_crowd(
    debugger: Option<&bt_debugger>,
    name: *const c_char,
    crowd: Option<&bt_crowd>,
    host: *mut c_void,
    dt: bt_duration,
) -> bt_result {
    let tick = |debugger: &mut Debugger, name: &str| {
        require!(crowd);
        Host::serve(host, |host| {
            crowd.lock().map(|mut crowd| {
                debugger.tick_crowd(name, &mut crowd, host, Duration::from_nanos(dt))
            })
        })
    };
    // SAFETY: by the contract.
    unsafe { with(debugger, name, tick) }
}

/// Keeps an agent's last `ticks` ticks from now on. 0 ends that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_debugger_record(
    debugger: Option<&bt_debugger>,
    name: *const c_char,
    key: u64,
    ticks: usize,
) -> bt_result {
    let record = |debugger: &mut Debugger, name: &str| {
        debugger.record(name, key, ticks);
        Ok(())
    };
    // SAFETY: by the contract.
    unsafe { with(debugger, name, record) }
}

/// Gives the ticks that have been kept, as the bytes of a `.btr` file for `bt ui`. With none the
/// buffer is empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_debugger_recording(
    debugger: Option<&bt_debugger>,
    name: *const c_char,
    key: u64,
    out: Option<&mut MaybeUninit<bt_buffer>>,
) -> bt_result {
    let give = |debugger: &mut Debugger, name: &str| {
        require!(out);
        out.write(debugger.recording(name, key).unwrap_or_default().into());
        Ok(())
    };
    // SAFETY: by the contract.
    unsafe { with(debugger, name, give) }
}
