//! Reads the `attach` and the `detach` of a step.

use bt_vm::{Group, Program};
use toml_edit::Item;

use super::StepReader;
use super::paths::{Noun, Written};
use crate::failure::Outcome;
use crate::files::{self, Warnings};
use crate::scenario::values::{self, Entry, entries};
use crate::scenario::{Attachment, Fault, Path, Script, link_options};

/// Each with the name of its slot.
pub(super) type Attachments = Vec<(Written, Attachment)>;

impl StepReader<'_> {
    /// Empties and fills the slots in the rehearsal, and gives what it did to each.
    pub(super) fn slots(
        &mut self,
        detach: Option<&Item>,
        attachments: Attachments,
    ) -> Vec<(Path, Option<Attachment>)> {
        let detached = detach.map(|slots| {
            self.each_name(slots, |_, name, span| Ok((Written::new(&[], &name, span), None)))
        });
        let attached = attachments.into_iter().map(|(slot, attachment)| (slot, Some(attachment)));
        let mut changes = Vec::new();
        for (written, attachment) in detached.into_iter().flatten().chain(attached) {
            for (path, _) in self.keep(self.find(&written, Noun::Slot)).unwrap_or_default() {
                let filled = self.rehearsal.fill(&path, attachment.as_ref());
                let filled = filled.map_err(|error| Fault::new(written.span.clone(), error));
                if self.keep(filled).is_none() {
                    break;
                }
                changes.push((path, attachment.clone()));
            }
        }
        changes
    }

    /// Compiles what a step attaches: `slot = "file.bt"`, or `slot = { source, tree, seed }`.
    pub(super) fn attachments(
        &mut self,
        item: Option<&Item>,
        above: &[String],
    ) -> Outcome<Attachments> {
        let mut attachments = Vec::new();
        for Entry { key, span, item } in
            item.and_then(|item| self.keep(entries(item))).unwrap_or_default()
        {
            let slot = Written::new(above, &key, span);
            let is_agent = slot.owners.is_empty() && self.is_agent(&slot.name);
            if item.is_table_like() && (is_agent || item.get("source").is_none()) {
                attachments.extend(self.attachments(Some(item), &slot.words())?);
            } else if let Some(attachment) = self.attachment(item)? {
                let (first, bytecode) = (&slot.words()[0], attachment.program.bytecode());
                self.all_leaves.add(bytecode);
                for (member, leaves) in self.scenario.members.iter().zip(&mut self.leaves) {
                    if member.name.get().is_none_or(|name| name == first) || member.has_slot(first)
                    {
                        leaves.add(bytecode);
                    }
                }
                attachments.push((slot, attachment));
            }
        }
        Ok(attachments)
    }

    fn attachment(&mut self, item: &Item) -> Outcome<Option<Attachment>> {
        let (mut tree, mut seed) = (None, self.scenario.seed);
        if item.is_table_like() {
            self.each_entry(item, |_, Entry { key, span, item }| match key.as_str() {
                "source" => Ok(()),
                "tree" => values::text(item).map(|name| tree = Some(name)),
                "seed" => values::count(item).map(|value| seed = value),
                _ => Err(Fault::unknown(span, "key", &key, ["source", "tree", "seed"].into_iter())),
            });
        }
        let source = item.get("source").unwrap_or(item);
        let Some(path) = self.keep(self.sheets[self.origin.depth].beside(source)) else {
            return Ok(None);
        };
        let bytecode = files::load(&path, Warnings::Hide).bytecode?;
        let options = link_options(tree.as_deref(), self.scenario.observe);
        let program = Group::new(self.group_programs().chain([&bytecode]))
            .and_then(|_| Program::with_options(&bytecode, Script, options));
        let program =
            self.keep(program.map_err(|error| Fault::new(source.span(), error.to_string())));
        let source = source.as_str().unwrap_or_default().into();
        let attachment = program.map(|program| Attachment { source, path, tree, program, seed });
        Ok(attachment.map(|attachment| attachment.among(&mut self.attached)))
    }
}
