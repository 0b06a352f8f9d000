//! Ticks agents through a debugger, if the game has one.

use std::any::type_name;
use std::collections::HashMap;
use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::{Mutex, MutexGuard, PoisonError};

use bevy_ecs::prelude::*;
use bt_debug::Debugger;
use bt_vm::{Dispatch, Duration, Status};

use crate::Behavior;

/// While this resource exists, `bt ui --attach` can follow the agents of every plugin, and they can
/// be recorded. The default one only records. A host cannot ask for it.
///
/// An agent is listed under the name of its glue's module, then the [`Name`] that its entity had
/// when the debugger first ticked it, and then the entity's bits: `citizen Ada 4294967290`.
#[derive(Resource, Debug, Default)]
pub struct BehaviorDebugger {
    /// A resource must be `Sync`, which a debugger is not. A tick takes no lock.
    debugger: Mutex<Debugger>,
    recorded: HashMap<Entity, Recorded>,
}

#[derive(Debug)]
struct Recorded {
    ticks: usize,
    /// What the debugger calls the entity's agent, which is known from its next tick on.
    name: Option<Box<str>>,
}

impl BehaviorDebugger {
    /// Listens at a loopback address, such as `127.0.0.1:7457`. Any program on this machine can then
    /// read and set the agents' variables.
    pub fn listen(address: impl ToSocketAddrs) -> io::Result<Self> {
        Ok(Self { debugger: Debugger::listen(address)?.into(), recorded: HashMap::new() })
    }

    /// Where it listens, which tells the port if that was given as 0.
    pub fn address(&self) -> Option<SocketAddr> {
        self.lock().address()
    }

    /// Keeps the last ticks of an entity's agent from now on, also after a despawn. 0 ends that.
    /// Of an entity with several agents, it takes the one that is ticked next.
    pub fn record(&mut self, entity: Entity, ticks: usize) {
        let name = self.recorded.remove(&entity).and_then(|recorded| recorded.name);
        if let Some(name) = &name {
            self.lock().record(name, entity.to_bits(), ticks);
        }
        if ticks > 0 {
            self.recorded.insert(entity, Recorded { ticks, name });
        }
    }

    /// The ticks that have been kept, if any, as the bytes of a `.btr` file for `bt ui`.
    pub fn recording(&self, entity: Entity) -> Option<Vec<u8>> {
        self.lock().recording(self.recorded.get(&entity)?.name.as_ref()?, entity.to_bits())
    }

    /// Ticks a behavior's agent, which must have its entity for its key.
    pub(crate) fn tick<L: Dispatch<H> + Send + Sync + 'static, H>(
        &mut self,
        entity: Entity,
        behavior: &mut Behavior<L>,
        host: &mut H,
        dt: Duration,
    ) -> Option<Status> {
        let debugger = self.debugger.get_mut().unwrap_or_else(PoisonError::into_inner);
        let name = behavior.name.as_deref().unwrap_or_else(|| module_of::<L>());
        let agent = behavior.agent.as_mut()?;
        if let Some(recorded) = self.recorded.get_mut(&entity).filter(|it| it.name.is_none()) {
            debugger.record(name, entity.to_bits(), recorded.ticks);
            recorded.name = Some(name.into());
        }
        Some(debugger.tick(name, agent, host, dt))
    }

    fn lock(&self) -> MutexGuard<'_, Debugger> {
        self.debugger.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// This is apart from the system that ticks, so that a host may still write `Name`s.
pub(crate) fn name_agents<L: Send + Sync + 'static>(
    mut behaviors: Query<(&mut Behavior<L>, Option<&Name>)>,
) {
    for (mut behavior, name) in &mut behaviors {
        if behavior.name.is_none() && behavior.agent.is_some() {
            let module = module_of::<L>();
            behavior.name = Some(name.map_or(module.into(), |it| format!("{module} {it}").into()));
        }
    }
}

/// `citizen`, for `game::citizen::Leaves`.
fn module_of<L>() -> &'static str {
    let path = type_name::<L>().split('<').next().unwrap_or_default();
    path.rsplit("::").nth(1).unwrap_or(path)
}
