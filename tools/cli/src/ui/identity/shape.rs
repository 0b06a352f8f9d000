//! What is remembered of a version's boxes, in order to find them again in the next version.

use std::hash::{DefaultHasher, Hash, Hasher};

use bt_grammar::Lines;
use bt_vm::Program;
use bt_vm::internal::NodeId;

use crate::graph::{Item, Outline, Sort};
use crate::source_map::head;

/// One box of an outline in which no call of the standard library is open. Texts are kept as hashes.
pub struct Shape {
    pub key: Key,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// The nearest box above that calls a tree or a block, or else the root.
    pub call: usize,
    /// The file and offset at which it is written. An `else` has those of its `if` or `match`.
    pub start: Option<(usize, u32)>,
    /// The `wait` of `wait(1s)`.
    pub word: u64,
    /// All of it but its block.
    pub head: u64,
    /// Its head, and those of all the boxes below it.
    pub whole: u64,
    /// Its line, and a comment on the line above. These can tell identical siblings apart.
    pub surroundings: u64,
}

/// Names a box within one version. The flag is for an `else`, which shares its node with a child.
pub type Key = (NodeId, bool);

pub fn key_of(item: &Item) -> Key {
    (item.node, item.sort == Sort::Else)
}

/// In tree order.
pub fn shapes_of(program: &Program<()>) -> Vec<Shape> {
    let (module, Outline { items }) =
        (program.bytecode().module(), Outline::of(program, |_| false));
    let files = Vec::from_iter(module.files.iter().map(|file| Surroundings::new(&file.text)));
    let mut shapes = Vec::<Shape>::new();
    for item in &items {
        let is_written = item.parent.is_some() && item.sort != Sort::Else;
        let start = match is_written {
            true => module.spans.get(item.node.index()).map(|it| (it.file.index(), it.start)),
            false => item.parent.and_then(|parent| shapes[parent].start),
        };
        let text = head(module, item.node).filter(|_| is_written).unwrap_or(&item.label);
        let word = item.label.split(['(', '=']).next().unwrap_or_default();
        shapes.push(Shape {
            key: key_of(item),
            parent: item.parent,
            children: item.children.clone(),
            call: item.parent.map_or(0, |parent| match items[parent].sort {
                Sort::Tree => parent,
                _ => shapes[parent].call,
            }),
            start,
            word: hash(word.trim_end_matches([' ', '+', '-', '*', '/'])),
            head: hash(text.split_whitespace().collect::<String>()),
            whole: 0,
            surroundings: start.map_or(0, |(file, offset)| files[file].at(offset)),
        });
    }
    for index in (0..shapes.len()).rev() {
        let below = Vec::from_iter(shapes[index].children.iter().map(|&it| shapes[it].whole));
        shapes[index].whole = hash((shapes[index].head, below));
    }
    shapes
}

/// Differs between any two versions of a program, and between its trees.
pub fn fingerprint(program: &Program<()>) -> u64 {
    let (module, mut hasher) = (program.bytecode().module(), DefaultHasher::new());
    program.root().name().hash(&mut hasher);
    module.files.iter().for_each(|file| (&file.path, &file.text).hash(&mut hasher));
    // A stripped program has only its nodes to go by.
    for node in module.subtree(NodeId::new(program.root().index())) {
        (module.node_name(node), module[node].end).hash(&mut hasher);
    }
    hasher.finish()
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A hash for each line of a file, which covers a comment on the line above too.
struct Surroundings {
    lines: Lines,
    hashes: Vec<u64>,
}

impl Surroundings {
    fn new(text: &str) -> Self {
        let mut above = "";
        let hashes = text.split('\n').map(str::trim).map(|line| {
            let comment = Some(std::mem::replace(&mut above, line));
            hash((comment.filter(|comment| comment.starts_with("//")), line))
        });
        Self { lines: Lines::new(text), hashes: hashes.collect() }
    }

    fn at(&self, offset: u32) -> u64 {
        self.hashes.get(self.lines.line(offset)).copied().unwrap_or_default()
    }
}
