//! Lays a file out in the one style.
//!
//! It works on tokens, so it cannot lose or change anything; the syntax tree only says where nodes
//! begin. The layout depends on nothing of the old one but its comments and blank lines.

mod print;
mod shape;

use crate::error::SyntaxError;
use crate::{Arena, parse};

/// Formats text that has `\n` line ends, unless it has syntax errors.
pub fn format(text: &str) -> Result<String, Vec<SyntaxError>> {
    let arena = Arena::new();
    let parsed = parse(text, &arena);
    if !parsed.errors.is_empty() {
        return Err(parsed.errors);
    }
    Ok(print::print(&shape::shape(text, &parsed)))
}
