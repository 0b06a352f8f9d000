//! Which nodes, as they are written, the scenarios have entered.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bt_grammar::ast::Span;
use bt_grammar::{Arena, Lines};
use bt_vm::Bytecode;

use crate::source_map::shortened;
use crate::terminal::counted;

/// The start of each node that was entered, under the address of its file's text.
pub type Entered = HashSet<(usize, u32)>;

/// A node counts if any of its copies was entered, in any program that has its file.
#[derive(Default)]
pub struct Coverage {
    /// By their real paths.
    files: BTreeMap<PathBuf, File>,
}

struct File {
    shown: PathBuf,
    text: Arc<str>,
    entered: HashSet<u32>,
}

impl Coverage {
    /// Takes in one program of a scenario, which was read from `source`.
    pub fn add(&mut self, source: &Path, bytecode: &Bytecode, entered: &Entered) {
        for file in &bytecode.module().files {
            let (shown, address) = (source.with_file_name(&*file.path), file.text.as_ptr().addr());
            let entry = self.files.entry(shown.canonicalize().unwrap_or_else(|_| shown.clone()));
            let known = entry.or_insert_with(|| File {
                shown,
                text: file.text.clone(),
                entered: HashSet::new(),
            });
            known.entered.extend(
                entered.iter().filter(|(text, _)| *text == address).map(|(_, start)| start),
            );
        }
    }

    pub fn report(&self, out: &mut impl Write) -> io::Result<()> {
        let (mut all, mut missed) = (0, 0);
        for File { shown, text, entered } in self.files.values() {
            let (arena, lines) = (Arena::new(), Lines::new(text));
            let mut by_line: BTreeMap<usize, Vec<String>> = BTreeMap::new();
            let mut heads: Vec<Span> = Vec::new();
            for tree in bt_grammar::parse(text, &arena).file.trees() {
                tree.block
                    .iter()
                    .for_each(|block| block.walk(&mut |node, _| heads.extend(node.heads())));
            }
            all += heads.len();
            for head in heads.into_iter().filter(|head| !entered.contains(&head.start)) {
                by_line
                    .entry(lines.line(head.start))
                    .or_default()
                    .push(shortened(&text[head.range()], 60));
                missed += 1;
            }
            for (line, nodes) in by_line {
                writeln!(
                    out,
                    "{}:{}: never entered: {}",
                    shown.display(),
                    line + 1,
                    nodes.join(", ")
                )?;
            }
        }
        writeln!(out, "{} of {} entered", all - missed, counted(all, "node"))
    }
}
