//! The calls that every binding is held to are those of Rust, and of the scenario.

const CALLS: &str = include_str!("../calls.txt");

#[test]
fn rust_makes_the_calls() {
    assert_eq!(bt_conformance::play().unwrap(), CALLS);
}

#[test]
fn they_are_the_calls_that_the_scenario_expects() {
    let is_call =
        |text: &&str| ["start ", "tick ", "halt "].iter().any(|verb| text.starts_with(verb));
    let expected = include_str!("../sentry.toml").split('"').filter(is_call);
    let made = CALLS.lines().filter(|line| !line.starts_with("checksum"));
    let made = made.map(|line| line.split(' ').skip(1).take(2).collect::<Vec<_>>().join(" "));
    assert_eq!(made.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
}
