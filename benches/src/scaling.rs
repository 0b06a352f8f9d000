//! What is measured besides ticks: compiling, loading and spawning.

use std::hint::black_box;

use bt_vm::{AgentId, Bytecode, Crowd, Program};

use crate::workloads::{Boss, Workload};

/// The sizes of the programs that are compiled and loaded.
pub const NODES: [usize; 2] = [10_000, 100_000];

/// Some work that can be done again and again.
pub struct Job {
    /// What it does.
    pub name: &'static str,
    /// To how many nodes or agents.
    pub size: usize,
    /// Does it once.
    pub run: Box<dyn FnMut()>,
}

/// Every job.
pub fn jobs() -> Vec<Job> {
    NODES.map(compile).into_iter().chain(NODES.map(load)).chain([respawn(100_000)]).collect()
}

/// A program of about that many nodes, all written out, in trees of a hundred.
fn source(nodes: usize) -> String {
    let branch = |k: usize| {
        format!(
            "when(hp < {k} && sees(target)) {{ cooldown({k}ms) {{ timeout(2s) {{
                act({k}) parallel {{ repeat(3) {{ wait(5ms) }} aim(target) }} hits += 1
            }} }} }}\n"
        )
    };
    let trees = 0..nodes / 100;
    let calls: String = trees.clone().map(|tree| format!("tree_{tree}()\n")).collect();
    let bodies: String = trees
        .map(|tree| {
            format!(
                "tree tree_{tree} {{ selector {{\n{}}} }}\n",
                (10 * tree..10 * tree + 10).map(branch).collect::<String>()
            )
        })
        .collect();
    let declarations = "var hp: int var hits: int var target: handle? condition sees(who: handle) action act(k: int) action aim(at: handle)";
    format!("{declarations}\ntree main {{ selector {{\n{calls}}} }}\n{bodies}")
}

fn compile(size: usize) -> Job {
    let source = source(size);
    Job {
        name: "compile",
        size,
        run: Box::new(move || {
            drop(black_box(bt_compiler::compile_source(&source).expect("it compiles")))
        }),
    }
}

/// Reads, verifies and links.
fn load(size: usize) -> Job {
    let bytes = bt_compiler::compile_source(&source(size)).expect("it compiles").to_bytes();
    let run = move || {
        drop(black_box(
            Bytecode::from_bytes(&bytes)
                .and_then(|bytecode| Program::new(&bytecode, ()))
                .expect("it loads"),
        ))
    };
    Job { name: "load", size, run: Box::new(run) }
}

/// Despawns every agent of a crowd, and spawns as many.
fn respawn(size: usize) -> Job {
    let mut crowd =
        Crowd::new(&crate::vm::program::<Boss, _>(<Boss as Workload>::Leaves::default()));
    let mut ids: Vec<AgentId> = (0..size).map(|_| crowd.spawn(0)).collect();
    let mut world = Boss::new(0);
    let run = move || {
        ids.iter().for_each(|&id| crowd.despawn(id, &mut world).expect("it is alive"));
        ids.fill_with(|| crowd.spawn(0));
    };
    Job { name: "respawn", size, run: Box::new(run) }
}
