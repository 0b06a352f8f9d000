//! `bt run --profile`.

use crate::{bt, folder, repository};

const SENTRY: &str = "var on_watch: bool
query nearest_threat() -> float
tree main {
    selector {
        when(on_watch, abort: self) {
            when(nearest_threat() < 5, abort: self) { wait(1min) }
        }
        wait(350ms)
    }
}";
const WATCH: &str = r#"agent = [{ name = "a" }, { name = "b" }, { name = "c" }]
[[step]]
set = { a.on_watch = true, b.on_watch = true }
ticks = 4"#;

/// Host time differs from run to run.
fn without_times(profile: &str) -> String {
    let is_time = |word: &str| word.strip_suffix("ms").is_some_and(|it| it.parse::<f64>().is_ok());
    let words = profile.split(' ').map(|word| match is_time(word) {
        true => format!("{:>1$}", "…ms", word.len()),
        false => word.into(),
    });
    words.collect::<Vec<_>>().join(" ")
}

#[test]
fn it_names_the_guard_that_keeps_agents_awake_and_lets_the_others_sleep() {
    let folder = folder(&[("s.bt", SENTRY), ("s.toml", WATCH)]);
    insta::assert_snapshot!(without_times(&bt(&folder, "run s.bt --profile").ok()));
}

#[test]
fn each_tree_in_a_slot_has_a_table() {
    let profile = bt(repository().join("examples/skills"), "run hero.bt --profile").ok();
    insta::assert_snapshot!(without_times(&profile));
}

#[test]
fn it_needs_ticks_and_a_program() {
    let folder = folder(&[("s.bt", SENTRY)]);
    assert_eq!(
        bt(&folder, "run s.bt --profile --ticks 0").ok(),
        "there were no ticks to profile\n"
    );
    let fixtures = repository().join("bindings/debug/tests/fixtures");
    assert!(bt(fixtures, "run v1.btr --profile").failed().contains("`--profile` does not apply"));
}
