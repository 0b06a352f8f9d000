//! Compiles the examples' programs ahead of time.

fn main() -> Result<(), bt_compiler::BuildError> {
    let programs = [
        "slayer/slayer",
        "dungeon/dungeon",
        "skills/hero",
        "skills/fireball",
        "skills/heal",
        "crowd/citizen",
        "colony/worker",
        "colony/haul",
        "squad/battlefield",
        "squad/rifleman",
        "squad/grenadier",
        "squad/warlord",
        "tests/glue",
        "tests/raider",
        "tests/sleeper",
        "../bindings/conformance/watchman",
    ];
    programs.iter().try_for_each(|program| bt_compiler::build(format!("{program}.bt")))
}
