//! Ticks a crowd on rayon's threads.

use super::{Crowd, Part};
use crate::agent::AgentMut;
use crate::error::{Error, ErrorKind};
use crate::host::Dispatch;
use crate::value::Duration;

/// Enough agents to make a job worth stealing, and few enough to stay in the cache between being
/// prepared and being ticked.
const LARGEST_JOB: usize = 512;

impl<B: Send + Sync> Crowd<B> {
    /// Like [`tick`](Self::tick), on rayon's threads. Each agent's host is the item of `hosts` at
    /// its index. `prepare` is called first for every agent, to write its blackboard.
    ///
    /// It fails, and no time passes, if there are fewer hosts than the crowd has places.
    pub fn par_tick<H: Send>(
        &mut self,
        dt: impl Into<Duration>,
        hosts: &mut [H],
        prepare: impl Fn(&mut H, &mut AgentMut<'_, B>) + Sync,
    ) -> Result<(), Error>
    where
        B: Dispatch<H>,
    {
        if hosts.len() < self.capacity() {
            let message = format_args!(
                "the crowd has {} places, but there are {} hosts",
                self.capacity(),
                hosts.len()
            );
            return Err(Error::new(ErrorKind::OutOfRange, message));
        }
        spread(self.advance(dt), hosts, &prepare);
        Ok(())
    }
}

fn spread<B, H: Send>(
    mut part: Part<'_, B>,
    hosts: &mut [H],
    prepare: &(impl Fn(&mut H, &mut AgentMut<'_, B>) + Sync),
) where
    B: Dispatch<H> + Send + Sync,
{
    let (first, count) = (part.indices().start, part.indices().len());
    if count > LARGEST_JOB {
        let (parts, hosts) = (part.split(count / 2), hosts.split_at_mut(count / 2));
        rayon::join(|| spread(parts.0, hosts.0, prepare), || spread(parts.1, hosts.1, prepare));
        return;
    }
    part.iter_mut()
        .for_each(|mut agent| prepare(&mut hosts[agent.key() as usize - first], &mut agent));
    part.for_each(|mut agent, dt| _ = agent.tick(&mut hosts[agent.key() as usize - first], dt));
}
