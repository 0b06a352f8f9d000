//! A host that serves any leaf from its signature, and traces the calls that have effects.

use std::fmt::Write;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bt_vm::{Answer, Binding, Call, Dispatch, Leaf, Log, Request, Status, Unbound, Value, Vec3};

use crate::dice::{Dice, hash};

// These three say what a signature does not, about the programs of the corpus.
pub const SLOT: &str = "job";
/// The conditions that are only ever nodes or steps. All others are only ever in expressions.
const CONDITIONS_WITH_EFFECTS: [&str; 3] = ["probe", "look", "scan"];
/// How many of an action's arguments, at the end, are scratch variables.
const SCRATCH_COUNTS: [(&str, usize); 3] = [("change", 1), ("stir", 6), ("haul", 2)];

/// Its answers depend on nothing from earlier frames, so a save needs no state of the host's.
pub struct Host {
    pub seed: u64,
    pub frame: u64,
    /// How many calls have been traced in this frame.
    pub calls: u64,
    pub trace: String,
}

impl Host {
    /// Traces a call, and gives dice that differ from call to call.
    fn note(&mut self, what: &str, call: Call, values: &str) -> Dice {
        let (key, is_start) = (call.key(), call.is_start());
        let (now, dt) = (call.now().as_nanos(), call.dt().as_nanos());
        writeln!(self.trace, "{what}({values}) key={key} now={now} dt={dt} start={is_start}")
            .unwrap();
        self.calls += 1;
        Dice::of(&[self.seed, self.frame, self.calls])
    }

    /// Traces a call, and changes most of its `ref` parameters and scratch variables.
    fn serve(&mut self, signature: &Signature, request: &mut Request<'_>) -> Dice {
        let values = arguments(request, 0..signature.arguments.len());
        let mut dice = self.note(request.leaf().name(), request.call(), &values);
        for (index, argument) in signature.arguments.iter().enumerate() {
            if let Some(ty) = argument.strip_prefix("ref ")
                && dice.chance(70)
            {
                request.set(index, dice.value(ty)).unwrap();
            }
        }
        dice
    }

    /// Dice for a condition or a query in an expression. However often it is asked, it gets the
    /// same answer for a few frames, but any other arguments, key or clock would get another.
    fn dice_for(&self, signature: &Signature, request: &Request<'_>) -> Dice {
        let (name, call) = (request.leaf().name(), request.call());
        let values = arguments(request, 0..signature.arguments.len());
        let half_seconds = call.now().as_nanos() as u64 / 500_000_000;
        Dice::of(&[self.seed, self.frame / 4, call.key(), half_seconds, hash(name), hash(&values)])
    }
}

fn arguments(request: &Request<'_>, indices: Range<usize>) -> String {
    spell(indices.map(|index| request.get(index)))
}

/// The values as exact text, which does not rely on how `Value` displays itself.
pub fn spell(values: impl Iterator<Item = Value>) -> String {
    let mut text = String::new();
    for value in values {
        text += if text.is_empty() { "" } else { " " };
        match value {
            Value::None => write!(text, "none"),
            Value::Bool(value) => write!(text, "{value}"),
            Value::Int(value) => write!(text, "{value}"),
            Value::Float(value) => write!(text, "f{:x}", value.to_bits()),
            Value::Duration(value) => write!(text, "{}ns", value.as_nanos()),
            Value::String(value) => write!(text, "'{value}'"),
            Value::Vec3(Vec3 { x, y, z }) => {
                write!(text, "v{:x}/{:x}/{:x}", x.to_bits(), y.to_bits(), z.to_bits())
            }
            Value::Handle(handle) => write!(text, "#{}", handle.0),
            Value::Enum(name) => write!(text, ".{name}"),
            _ => panic!("format 1 has no type for {value:?}"),
        }
        .unwrap();
    }
    text
}

/// The parts of a signature such as `query(int, Mood{calm, wary}) -> float?`.
struct Signature {
    arguments: Vec<String>,
    result: String,
}

impl Signature {
    fn of(leaf: Leaf<'_>) -> Self {
        let text = leaf.signature();
        let (list, result) = text.split_once('(').unwrap().1.split_once(')').unwrap();
        let mut is_in_enum = false;
        let arguments = list.split(|character| {
            is_in_enum ^= matches!(character, '{' | '}');
            character == ',' && !is_in_enum
        });
        Self {
            arguments: arguments
                .map(str::trim)
                .filter(|ty| !ty.is_empty())
                .map(Into::into)
                .collect(),
            result: result.trim_start_matches(" -> ").into(),
        }
    }
}

/// Binds every leaf to its index. All programs of the corpus declare the same leaves, so one of
/// these can also serve the programs inside a save.
#[derive(Clone, Default)]
pub struct AnyLeaf(Arc<[OnceLock<Signature>; 32]>);

impl AnyLeaf {
    fn signature(&self, request: &Request<'_>) -> &Signature {
        self.0[request.number() as usize].get_or_init(|| Signature::of(request.leaf()))
    }
}

impl Binding for AnyLeaf {
    fn bind(&self, leaf: Leaf<'_>) -> Result<u32, Unbound> {
        Ok(leaf.index() as u32)
    }
}

impl Dispatch<Host> for AnyLeaf {
    fn act(&self, host: &mut Host, request: &mut Request<'_>) -> Status {
        let mut dice = host.serve(self.signature(request), request);
        // The first argument tells one call in the source from another. Some calls mostly end at
        // once, and some mostly run on.
        let patience = Dice::of(&[host.seed, hash(&arguments(request, 0..1))]).pick(&[10, 50, 80]);
        if dice.chance(patience) { Status::Running } else { dice.chance(70).into() }
    }

    fn halt(&self, host: &mut Host, request: &mut Request<'_>) {
        let (name, end) = (request.leaf().name(), self.signature(request).arguments.len());
        let scratch = SCRATCH_COUNTS.iter().find(|(action, _)| *action == name);
        let values = arguments(request, end - scratch.map_or(0, |&(_, count)| count)..end);
        host.note(&format!("halt {name}"), request.call(), &values);
    }

    fn ask(&self, host: &mut Host, request: &mut Request<'_>) -> bool {
        match CONDITIONS_WITH_EFFECTS.contains(&request.leaf().name()) {
            true => host.serve(self.signature(request), request).chance(65),
            false => host.dice_for(self.signature(request), request).chance(55),
        }
    }

    fn query(&self, host: &mut Host, request: &mut Request<'_>) -> Answer {
        let signature = self.signature(request);
        request.answer(host.dice_for(signature, request).value(&signature.result))
    }

    fn log(&self, host: &mut Host, log: Log<'_>) {
        host.note("log", log.call(), &spell(log.values()));
    }
}
