//! What the inspector shows of a node.

use serde::Serialize;

use super::choices::Field;
use super::locate::Syntax;
use super::{Refusal, palette, reshape};

#[derive(Serialize)]
pub struct Form {
    head: Option<String>,
    about: String,
    fields: Vec<Field>,
    /// What a rename would change.
    name: Option<String>,
    can_unwrap: bool,
    can_add_else: bool,
    can_add_else_if: bool,
}

impl Syntax<'_> {
    pub fn form(&self, item: usize) -> Result<Form, Refusal> {
        let spot = self.spot(item)?;
        let entry = |(name, _)| palette(self).into_iter().rfind(|entry| entry.name == name);
        Ok(Form {
            head: spot.head().map(|head| spot.text[head.range()].into()),
            about: spot.call().and_then(entry).map(|entry| entry.about).unwrap_or_default(),
            fields: self.fields(spot),
            name: self.name_at(spot).map(|name| name.text.into()),
            can_unwrap: spot.node().is_ok() && spot.has_block(),
            can_add_else: reshape::add_else(self, item, false).is_ok(),
            can_add_else_if: reshape::add_else(self, item, true).is_ok(),
        })
    }

    /// A node with its comments, for the clipboard.
    pub fn copy(&self, item: usize) -> Result<String, Refusal> {
        let (spot, node, _) = self.spot(item)?.node()?;
        Ok(spot.text_with_comments(node.span))
    }
}
