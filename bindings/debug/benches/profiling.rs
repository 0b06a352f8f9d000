//! What profiling adds to a frame of 10,000 sentries, all awake or all asleep.

use std::hint::black_box;

use bt_debug::internal::Profiler;
use bt_vm::{Bindings, Call, Crowd, Duration, Program};
use criterion::{Criterion, Throughput};

const AGENTS: u64 = 10_000;
const DT: Duration = Duration::from_nanos(1000);
const SENTRY: &str = include_str!("../tests/fixtures/sentry.bt");

fn sentries(are_on_watch: bool) -> Result<Crowd<Bindings<()>>, Box<dyn std::error::Error>> {
    let leaves = Bindings::new().query("nearest_threat", |_: &mut (), _: Call| black_box(1.0_f32));
    let program = Program::new(&bt_compiler::compile_source(SENTRY)?, leaves)?;
    let mut crowd = Crowd::new(&program);
    for seed in 0..AGENTS {
        let id = crowd.spawn(seed);
        crowd.get_mut(id)?.set(program.var("on_watch")?, are_on_watch)?;
    }
    Ok(crowd)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    for (name, are_on_watch) in [("awake", true), ("asleep", false)] {
        let (mut crowd, mut profiler) = (sentries(are_on_watch)?, Profiler::default());
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(AGENTS));
        group.bench_function("plain", |bencher| bencher.iter(|| crowd.tick(&mut (), DT)));
        group.bench_function("profiled", |bencher| {
            bencher.iter(|| {
                crowd
                    .advance(DT)
                    .for_each(|mut agent, dt| _ = profiler.tick(&mut agent, &mut (), dt));
            });
        });
    }
    criterion.final_summary();
    Ok(())
}
