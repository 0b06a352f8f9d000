//! What the fuzz targets share: a host for any program, and a workout for whatever loads.

use bt_vm::internal::{EventId, Role, Type};
use bt_vm::{
    Agent, Answer, Binding, Bytecode, Datum, Dispatch, Duration, Group, Leaf, Limit, Limits,
    LinkOptions, Log, Program, Reload, Request, Restore, Status, Unbound, Value,
};

/// The programs that saves are restored into. Between them they have every sort of node and of state.
pub const FIXTURES: [&str; 4] = [
    include_str!("../../tests/fixtures/v1/everything.bt"),
    include_str!("../../tests/fixtures/control.bt"),
    include_str!("../../tests/fixtures/reuse.bt"),
    include_str!("../../tests/fixtures/sharing.bt"),
];

/// The host of [`Anything`].
pub struct Host {
    /// How many calls there have been, from which the answers follow.
    calls: u32,
    /// The group of every agent.
    pub group: Group,
}

impl Host {
    /// A host whose group is made for one program.
    pub fn new(bytecode: &Bytecode) -> Self {
        Self { calls: 0, group: Group::new([bytecode]).expect("a program agrees with itself") }
    }
}

/// Binds any leaf.
#[derive(Clone, Copy)]
pub struct Anything;

impl Binding for Anything {
    fn bind(&self, leaf: Leaf<'_>) -> Result<u32, Unbound> {
        ().bind(leaf)
    }

    fn lends_groups(&self) -> bool {
        true
    }
}

fn roll(host: &mut Host, request: &Request<'_>) -> u32 {
    let leaf = &request.leaf().module().leaves[request.leaf().index()];
    (0..leaf.parameters.len() + leaf.scratch.len())
        .for_each(|index| drop(request.get::<Value>(index)));
    host.calls = host.calls.wrapping_add(1);
    host.calls.wrapping_mul(0x9e37_79b9) >> 24
}

impl Dispatch<Host> for Anything {
    fn act(&self, host: &mut Host, request: &mut Request<'_>) -> Status {
        [Status::Running, Status::Running, Status::Success, Status::Failure]
            [roll(host, request) as usize % 4]
    }

    fn halt(&self, host: &mut Host, request: &mut Request<'_>) {
        roll(host, request);
    }

    fn ask(&self, host: &mut Host, request: &mut Request<'_>) -> bool {
        !roll(host, request).is_multiple_of(3)
    }

    fn query(&self, _: &mut Host, request: &mut Request<'_>) -> Answer {
        let module = request.leaf().module();
        let Role::Query(Type { kind, .. }) = module.leaves[request.leaf().index()].role else {
            unreachable!()
        };
        request.answer(module.value(kind, kind.plain().default_value()))
    }

    fn group<'h>(&self, host: &'h mut Host, _: u64) -> Option<&'h mut Group> {
        Some(&mut host.group)
    }

    fn log(&self, _: &mut Host, log: Log<'_>) {
        log.to_string();
    }
}

/// Low enough that the fuzzer spends its time on many programs, not on one large one.
pub fn limits() -> Limits {
    [Limit::Nodes, Limit::ExpressionTerms, Limit::TickSteps]
        .into_iter()
        .fold(Limits::default(), |limits, limit| limits.with(limit, 20_000))
}

/// Gives bytes the checksum that ends a stored file, so that the fuzzer gets past it.
pub fn sealed(bytes: &[u8]) -> Vec<u8> {
    let checksum = bytes.iter().fold(0xcbf2_9ce4_8422_2325_u64, |sum, &byte| {
        (sum ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    });
    [bytes, &checksum.to_le_bytes()].concat()
}

/// Links one of the fixtures, within the [`limits`].
pub fn link(source: &str) -> Program<Anything> {
    let bytes = bt_compiler::compile_source(source).expect("it compiles").to_bytes();
    Bytecode::from_bytes_within(&bytes, limits())
        .and_then(|bytecode| Program::new(&bytecode, Anything))
        .expect("it links")
}

/// Runs each of a program's first trees.
pub fn run(bytecode: &Bytecode) {
    for tree in bytecode.trees().take(3) {
        let link = |options: LinkOptions<'_>| {
            Program::with_options(bytecode, Anything, options.tree(tree))
        };
        if let (Ok(fast), Ok(plain)) =
            (link(LinkOptions::new()), link(LinkOptions::new().optimize(false).observe(true)))
        {
            fast.listing().for_each(drop);
            let (mut agent, mut host) = (Agent::new(&fast, 1), Host::new(bytecode));
            exercise(&mut agent, &mut host, 6);
            agent.reload(&Reload::new(&fast, &plain), &mut host);
            exercise(&mut agent, &mut host, 6);
        }
    }
}

/// Ticks an agent, and checks that it and its group then come through saves unchanged.
pub fn exercise(agent: &mut Agent<Anything>, host: &mut Host, ticks: u32) {
    let program = agent.program().clone();
    for tick in 0..ticks {
        let module = program.bytecode().module();
        for (index, event) in module.events.iter().enumerate().take(tick as usize % 3) {
            let fields = module.fields_of(EventId::new(index)).iter().map(|field| field.ty.kind);
            let values =
                Vec::from_iter(fields.map(|kind| module.value(kind, kind.plain().default_value())));
            let data = Vec::from_iter(values.iter().map(|value| value as &dyn Datum));
            drop(agent.raise_with(program.event(event).expect("it is declared"), &data));
        }
        host.group.advance(Duration::from_millis(70));
        agent.tick(host, Duration::from_millis(70));
    }
    drop(format!("{agent:?} {:?}", host.group));
    let (save, checksum) = (host.group.save(), host.group.checksum());
    host.group.restore(&save, |handle| handle).expect("the save of a group can be restored");
    assert_eq!(host.group.checksum(), checksum);

    let (mut restored, _) =
        Restore::new(&program).agent(&agent.save(), host).expect("a save can be restored");
    assert_eq!(restored.checksum(), agent.checksum());
    restored.halt(host);
}
