//! Under random edits, each `finally` releases just what the nodes before it have claimed.
//!
//! The programs pair `n += 1` with `finally(n -= 1)`, and `m` likewise. Nothing that can wait or
//! fail lies between the two, so a halt at any time brings both variables back to 0.

use std::collections::BTreeMap;

use bt_vm::{Agent, Bindings, Call, Duration, Program, Reload, Restore, Status};
use fastrand::Rng;

const ACTIONS: [&str; 3] = ["a", "b", "c"];
/// Each enters its body at once and only once, so it may stand between a claim and its `finally`.
const WRAPPERS: [&str; 7] =
    ["timeout(9s)", "force_success", "sequence", "when(true)", "parallel", "race", "selector"];
const COMPOSITES: [&str; 5] = ["sequence", "parallel", "selector", "repeat(2)", "random sequence"];

#[derive(Clone)]
struct Node {
    kind: Kind,
    children: Vec<Node>,
}

#[derive(Clone)]
enum Kind {
    Action(&'static str),
    Block(Block),
    /// A claim, and its `finally` within these blocks.
    Pair(&'static str, Vec<Block>),
    /// Two claims, and then both `finally`s, one inside the other.
    TwoPairs(Vec<Block>),
}

#[derive(Clone, Copy)]
enum Block {
    Builtin(&'static str),
    /// The call of a tree with this number in its name.
    Tree(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Edit {
    Wrap,
    Unwrap,
    Extract,
    Inline,
    Move,
    AddPair,
    RemovePair,
    Replace,
}

const EDITS: [Edit; 8] = {
    use Edit::*;
    [Wrap, Unwrap, Extract, Inline, Move, AddPair, RemovePair, Replace]
};

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

fn pair(rng: &mut Rng) -> Kind {
    match rng.u32(..5) {
        0 => Kind::TwoPairs(Vec::new()),
        _ => Kind::Pair(pick(rng, &["n", "n", "m"]), Vec::new()),
    }
}

fn generate(rng: &mut Rng, depth: u32) -> Node {
    let kind = match rng.u32(..5) {
        _ if depth == 0 => Kind::Action(pick(rng, &ACTIONS)),
        0 => Kind::Action(pick(rng, &ACTIONS)),
        1 | 2 => Kind::Block(Block::Builtin(pick(rng, &COMPOSITES))),
        _ => pair(rng),
    };
    let count = if matches!(kind, Kind::Action(_)) { 0 } else { rng.usize(1..4) };
    Node { kind, children: (0..count).map(|_| generate(rng, depth - 1)).collect() }
}

/// A random list of siblings, and a place in it.
fn place<'a>(rng: &mut Rng, mut siblings: &'a mut Vec<Node>) -> (&'a mut Vec<Node>, usize) {
    loop {
        let index = rng.usize(..siblings.len());
        if siblings[index].children.is_empty() || rng.u32(..5) < 2 {
            return (siblings, index);
        }
        siblings = &mut siblings[index].children;
    }
}

/// Makes the edit at a random place, and says whether it was possible there.
fn try_edit(rng: &mut Rng, main: &mut Vec<Node>, edit: Edit) -> bool {
    let (siblings, index) = place(rng, main);
    let block = match edit {
        Edit::Extract => Block::Tree(rng.u32(..)),
        _ => Block::Builtin(pick(rng, &WRAPPERS)),
    };
    let is_wanted = |block: &Block| matches!(block, Block::Tree(_)) == (edit == Edit::Inline);
    let (has_siblings, splits_pair) = (siblings.len() > 1, rng.bool());
    let mut new_parent = None;
    let mut dissolves = false;
    match (edit, &mut siblings[index].kind) {
        (Edit::Wrap | Edit::Extract, Kind::Pair(_, blocks) | Kind::TwoPairs(blocks))
            if splits_pair =>
        {
            blocks.insert(rng.usize(..=blocks.len()), block)
        }
        (Edit::Wrap | Edit::Extract, _) => new_parent = Some(Kind::Block(block)),
        (Edit::AddPair, _) => new_parent = Some(pair(rng)),
        (Edit::Unwrap | Edit::Inline, Kind::Pair(_, blocks) | Kind::TwoPairs(blocks)) => {
            let Some(position) = blocks.iter().position(is_wanted) else { return false };
            blocks.remove(position);
        }
        (Edit::Unwrap | Edit::Inline, Kind::Block(block)) if is_wanted(block) => dissolves = true,
        (Edit::RemovePair, Kind::Pair(..) | Kind::TwoPairs(_)) => dissolves = true,
        (Edit::Replace, _) => siblings[index] = generate(rng, 1),
        (Edit::Move, _) if has_siblings => {
            let node = siblings.remove(index);
            let (siblings, index) = place(rng, main);
            siblings.insert(index + rng.usize(..2), node);
            return true;
        }
        _ => return false,
    }
    if let Some(kind) = new_parent {
        let children = siblings.drain(index..rng.usize(index..siblings.len()) + 1).collect();
        siblings.insert(index, Node { kind, children });
    } else if dissolves {
        let children = siblings[index].children.clone();
        siblings.splice(index..=index, children);
    }
    true
}

/// The source of some nodes. The trees that they call are added to `trees`.
fn print(nodes: &[Node], is_sequence: bool, trees: &mut String) -> String {
    let wrap = |blocks: &[Block], body: String, trees: &mut String| {
        blocks.iter().fold(body, |body, block| match block {
            Block::Builtin(head) => format!("{head} {{ {body} }}"),
            Block::Tree(number) => {
                *trees += &format!("tree t{number} {{ {body} }}\n");
                format!("t{number}()")
            }
        })
    };
    let texts = nodes.iter().map(|node| {
        let is_composite = matches!(
            node.kind,
            Kind::Block(Block::Builtin("parallel" | "race" | "selector" | "random sequence"))
        );
        let body = print(&node.children, !is_composite, trees);
        let pair = match &node.kind {
            Kind::Action(name) => return format!("{name}()"),
            Kind::Block(block) => return wrap(&[*block], body, trees),
            Kind::Pair(n, blocks) => {
                format!(
                    "{n} += 1 {}",
                    wrap(blocks, format!("finally({n} -= 1) {{ {body} }}"), trees)
                )
            }
            Kind::TwoPairs(blocks) => {
                let inner = wrap(blocks, format!("finally(m -= 1) {{ {body} }}"), trees);
                format!("m += 1 n += 1 finally(n -= 1) {{ {inner} }}")
            }
        };
        if is_sequence { pair } else { format!("sequence {{ {pair} }}") }
    });
    texts.collect::<Vec<_>>().join(" ")
}

fn link(main: &[Node]) -> (Program<Bindings<Rng>>, String) {
    let mut source = "var n: int var m: int action a() action b() action c()\n".to_owned();
    let body = print(main, true, &mut source);
    source += &format!("tree main {{ {body} }}\n");
    let leaves = ACTIONS.iter().fold(Bindings::new(), |leaves, name| {
        leaves.action(name, |rng: &mut Rng, _: Call| match rng.u32(..10) {
            0 => Status::Failure,
            1..5 => Status::Success,
            _ => Status::Running,
        })
    });
    (Program::new(&bt_compiler::compile_source(&source).unwrap(), leaves).unwrap(), source)
}

#[test]
fn under_random_edits_every_claim_is_released_once() {
    // For each edit that met a running `finally`: how often all went on, and how often one ended.
    let mut met = BTreeMap::<Edit, [u32; 2]>::new();
    let mut added_around_work = 0;
    for seed in 0..crate::scaled(400) {
        let mut rng = Rng::with_seed(seed);
        let mut main: Vec<Node> = (0..rng.u32(1..4)).map(|_| generate(&mut rng, 2)).collect();
        let (mut program, mut source) = link(&main);
        let mut agent = Agent::new(&program, seed);
        for _ in 0..12 {
            // With no tick, a patch meets what the last one left pending.
            (0..rng.u32(..4)).for_each(|_| _ = agent.tick(&mut rng, Duration::from_millis(100)));
            let edits: Vec<Edit> = (0..pick(&mut rng, &[1, 1, 3]))
                .map(|_| pick(&mut rng, &EDITS))
                .collect::<Vec<_>>()
                .into_iter()
                .filter(|&edit| (0..9).any(|_| try_edit(&mut rng, &mut main, edit)))
                .collect();
            let (new, new_source) = link(&main);
            let held = |agent: &Agent<_>| {
                agent.stack().iter().filter(|node| node.name() == "finally").count()
            };
            let held_before = held(&agent);

            let (restored, _) = Restore::new(&new).agent(&agent.save(), &mut rng).unwrap();
            let report = agent.reload(&Reload::new(&program, &new), &mut rng);
            assert_eq!(restored.checksum(), agent.checksum());
            if let [edit] = edits[..] {
                let has_ended = held(&agent) < held_before;
                met.entry(edit).or_default()[usize::from(has_ended)] += u32::from(held_before > 0);
                added_around_work += u32::from(edit == Edit::AddPair && !report.halted.is_empty());
            }
            for (patched, ticks) in [(&agent, 0), (&agent, 1), (&restored, 1), (&restored, 6)] {
                let mut copy = patched.snapshot();
                (0..ticks).for_each(|_| _ = copy.tick(&mut rng, Duration::from_millis(100)));
                copy.halt(&mut rng);
                let counts =
                    ["n", "m"].map(|name| copy.get(new.var::<i32>(name).unwrap()).unwrap());
                assert_eq!(counts, [0, 0], "seed {seed}, from\n{source}to\n{new_source}");
            }
            (program, source) = (new, new_source);
        }
    }
    for edit in EDITS {
        assert!(met[&edit].iter().all(|&count| count >= 5), "too few cases: {met:?}");
    }
    assert!(added_around_work >= 20, "only {added_around_work} pairs were added around work");
}
