//! Everything that `compare` measures, under criterion.

use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};

fn main() {
    let criterion = Criterion::default().sample_size(20).warm_up_time(Duration::from_millis(500));
    let mut criterion = criterion.measurement_time(Duration::from_secs(2)).configure_from_args();

    for entry in bt_benches::entries() {
        let mut group = criterion.benchmark_group(entry.workload);
        for &agents in entry.sizes() {
            // Made only if the filter lets the benchmark run.
            let mut runner = None;
            group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(agents as u64));
            group.bench_function(BenchmarkId::new(entry.implementation, agents), |bencher| {
                let runner = runner.get_or_insert_with(|| (entry.start)(agents));
                bencher.iter(|| runner.frame());
            });
        }
    }
    for mut job in bt_benches::scaling::jobs() {
        let mut group = criterion.benchmark_group(job.name);
        group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(job.size as u64));
        group.bench_function(BenchmarkId::from_parameter(job.size), |bencher| {
            bencher.iter(&mut job.run)
        });
    }
    criterion.final_summary();
}
