//! The agents in a watched agent's slots.

use bt_debug::internal::{Recording, Tidings};
use bt_vm::{Agent, Bindings, Duration, Program};

use crate::viewer::Viewer;

const DT: Duration = Duration::from_millis(100);

fn agent(source: &str) -> Agent<Bindings<()>> {
    let bytecode = bt_compiler::compile_source(source).unwrap();
    Agent::new(&Program::new(&bytecode, Bindings::new()).unwrap(), 0)
}

#[test]
fn a_viewer_and_a_recording_get_each_tree_once_and_before_its_ticks() {
    let (mut debugger, mut viewer) = Viewer::attach();
    let mut owner = agent("slot job() tree main { job() }");
    owner.attach("job", agent("var load = 1 tree haul { wait(1000min) }"), &mut ()).unwrap();
    viewer.follow(0, || _ = debugger.tick("guard", &mut owner, &mut (), Duration::ZERO));
    debugger.record("guard", 0, 10);
    for source in
        ["var ore = 2 tree mine { wait(1000min) }", "var load = 1 tree haul { wait(1000min) }"]
    {
        owner.attach("job", agent(source), &mut ()).unwrap();
        debugger.tick("guard", &mut owner, &mut (), DT);
    }

    let (mut trees, mut jobs) = (Vec::new(), Vec::new());
    viewer.until(
        || {},
        |_, tidings| {
            match tidings {
                Tidings::Guest(tree) => trees.push(tree.link().unwrap().root().name().to_owned()),
                Tidings::Frame(frame) => {
                    let job = frame.guest("job").unwrap();
                    jobs.push(format!("{} {}", trees[job.tree], job.frame.variables[0]));
                }
                _ => {}
            }
            // The first job has had as many ticks as it took to start following.
            jobs.dedup();
            jobs.len() == 3
        },
    );
    assert_eq!(trees, ["haul", "mine"]);
    assert_eq!(jobs, ["haul 1", "mine 2", "haul 1"]);

    let recording = Recording::read(&debugger.recording("guard", 0).unwrap()).unwrap();
    let jobs = recording.frames.iter().map(|frame| frame.guest("job").unwrap().tree);
    assert_eq!(Vec::from_iter(jobs.map(|tree| recording.guests[tree].name())), ["mine", "haul"]);
}
