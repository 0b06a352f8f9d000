//! Reads the steps of a scenario, checking each name and value against the programs in play.

mod expectations;
mod paths;
mod raises;
mod replies;
mod slots;

use std::ops::Range;

use bt_vm::Duration;
use toml_edit::Item;

use self::paths::names_of;
use self::slots::Attachments;
use super::leaves::Leaves;
use super::sheet::Sheet;
use super::values::{self, Entry, entries, list};
use super::{Attachment, Fault, Origin, Player, Read, Scenario, Step};
use crate::failure::Outcome;

const KEYS: [&str; 12] = [
    "answer", "write", "halt", "detach", "attach", "set", "unset", "raise", "ticks", "for", "dt",
    "expect",
];

pub(super) struct StepReader<'a> {
    /// With all but its steps.
    scenario: &'a Scenario,
    sheets: &'a [Sheet],
    /// Of the step that is being read.
    origin: Origin,
    /// Each with the depth of its file.
    faults: &'a mut Vec<(usize, Fault)>,
    /// Agents that are never ticked, but have their slots filled as the steps say.
    rehearsal: Player,
    /// Those of each agent.
    leaves: Vec<Leaves>,
    /// Those of all the agents together.
    all_leaves: Leaves,
    /// The programs that steps attach, without repeats.
    attached: Vec<Attachment>,
}

impl<'a> StepReader<'a> {
    pub fn new(
        scenario: &'a Scenario,
        sheets: &'a [Sheet],
        faults: &'a mut Vec<(usize, Fault)>,
    ) -> Self {
        let programs = || scenario.members.iter().map(|member| member.program.bytecode());
        let mut all_leaves = Leaves::new(scenario.members[0].program.bytecode());
        programs().for_each(|bytecode| all_leaves.add(bytecode));
        Self {
            scenario,
            sheets,
            origin: Origin::default(),
            faults,
            rehearsal: Player::new(scenario),
            leaves: programs().map(Leaves::new).collect(),
            all_leaves,
            attached: Vec::new(),
        }
    }

    /// The steps, and the programs that they attach.
    pub fn read(mut self, items: &[(Origin, Item)]) -> Outcome<(Vec<Step>, Vec<Attachment>)> {
        // A step may say what a leaf answers before the program that calls it is attached.
        let mut attachments = Vec::new();
        for (origin, item) in items {
            self.origin = *origin;
            attachments.push(self.attachments(item.get("attach"), &[])?);
        }
        let steps = items.iter().zip(attachments).map(|((origin, item), attachments)| {
            self.origin = *origin;
            self.step(item, attachments)
        });
        Ok((steps.collect(), self.attached))
    }

    /// Notes a fault, and goes on.
    fn keep<T>(&mut self, read: Read<T>) -> Option<T> {
        read.map_err(|fault| self.faults.push((self.origin.depth, fault))).ok()
    }

    fn each_entry<T>(
        &mut self,
        item: &Item,
        mut read: impl FnMut(&mut Self, Entry<'_>) -> Read<T>,
    ) -> Vec<T> {
        let entries = self.keep(entries(item)).unwrap_or_default();
        entries
            .into_iter()
            .filter_map(|entry| {
                let read = read(self, entry);
                self.keep(read)
            })
            .collect()
    }

    fn each_name<T>(
        &mut self,
        item: &Item,
        read: impl Fn(&Self, String, Option<Range<usize>>) -> Read<T>,
    ) -> Vec<T> {
        let items = self.keep(list(item, "a list of strings")).unwrap_or_default();
        items
            .iter()
            .filter_map(|item| {
                self.keep(values::text(item).and_then(|name| read(self, name, item.span())))
            })
            .collect()
    }

    fn step(&mut self, item: &Item, attachments: Attachments) -> Step {
        let mut step = Step { origin: self.origin, ticks: 1, ..Step::default() };
        step.slots = self.slots(item.get("detach"), attachments);

        let mut unsets = Vec::new();
        self.each_entry(item, |reader, Entry { key, span, item }| {
            match key.as_str() {
                "answer" => step.answers = reader.answers(item),
                "write" => step.writes = Some(reader.writes(item)),
                "halt" => {
                    let halts = reader.per_agent(item, |_, members, item| {
                        Ok(names_of(if values::flag(item)? { members } else { &[] }))
                    });
                    step.halts = halts?.concat();
                }
                "detach" | "attach" | "for" => {}
                "set" => {
                    let mut sets = reader.variables(item, &[]);
                    if reader.has_named_agents() {
                        // Two keys may set one variable, and the one that is written last wins.
                        sets.sort_by_key(|set| set.span.as_ref().map(|span| span.start));
                    }
                    step.sets = sets.into_iter().flat_map(|set| set.value).collect();
                }
                "unset" => unsets = reader.each_name(item, Self::unset),
                "raise" => step.raises = reader.raises(item),
                "ticks" => step.ticks = values::count(item)?,
                "dt" => step.dt = Some(values::dt(item)?),
                "expect" => step.expect = reader.expect(item),
                _ => return Err(Fault::unknown(span, "key", &key, KEYS.into_iter())),
            }
            Ok(())
        });
        step.sets.extend(unsets.concat());

        if let Some(length) = item.get("for") {
            let ticks = ticks_for(length, item.get("ticks"), step.dt.unwrap_or(self.scenario.dt));
            step.ticks = self.keep(ticks).unwrap_or(1);
        }
        if let Some(always) = step.expect.always.first().filter(|_| step.ticks == 0) {
            let message = "this step has no tick, so `always` tests nothing";
            let fault = Fault::new(always.span.clone(), message).help("use `vars`");
            self.faults.push((self.origin.depth, fault));
        }
        step
    }
}

/// As many ticks of `dt` as it takes for the time of a `for` to pass.
fn ticks_for(length: &Item, ticks: Option<&Item>, dt: Duration) -> Read<u64> {
    let refuse = |message: &str, help: &str| Err(Fault::new(length.span(), message).help(help));
    if ticks.is_some() {
        return refuse("a step cannot have both `for` and `ticks`", "remove one of them");
    }
    match [values::length(length)?, dt].map(|time| time.as_nanos().unsigned_abs()) {
        [0, _] => Ok(0),
        [_, 0] => {
            refuse("this time never passes, since `dt` is 0s", "use `ticks`, or another `dt`")
        }
        [length, dt] => Ok(length.div_ceil(dt)),
    }
}
