//! What a Rust game sees of bt when cargo builds it.

use std::fs;
use std::path::Path;
use std::process::Command;

use bt_compiler::internal::MOST_INSTRUCTIONS;
use bt_compiler::{Compiler, Language};

const BUILD: &str =
    r#"fn main() -> Result<(), bt_compiler::BuildError> { bt_compiler::build("ai/guard.bt") }"#;
const MAIN: &str = r#"
mod guard { include!(concat!(env!("OUT_DIR"), "/guard.rs")); }

struct Npc;

impl guard::Host for Npc {
    fn walk(&mut self, _: bt_vm::Call, speed: f32) -> bt_vm::Status {
        println!("walks at {speed}");
        bt_vm::Status::Running
    }
}

fn main() {
    let glue = std::fs::metadata(concat!(env!("OUT_DIR"), "/guard.rs")).unwrap();
    println!("glue of {:?}", glue.modified().unwrap());
    guard::Agent::new(&guard::program().unwrap(), 0).tick(&mut Npc, bt_vm::Duration::ZERO);
}"#;

#[test]
fn a_game_is_rebuilt_when_an_import_changes_and_is_told_what_is_wrong() {
    let (root, game) = (Path::new("../..").canonicalize().unwrap(), tempfile::tempdir().unwrap());
    let write = |path: &str, text: &str| fs::write(game.path().join(path), text).unwrap();
    let cargo = |arguments: &[&str]| {
        let mut command = Command::new(env!("CARGO"));
        // The workspace's own folder and profiles, where the dependencies are built already.
        command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap());
        let output =
            command.current_dir(game.path()).args(arguments).arg("--offline").output().unwrap();
        (
            output.status.success(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    };
    let run_with = |leaves: &str, succeeds: bool, words: &[&str]| {
        write("ai/leaves.bt", leaves);
        let (has_succeeded, output) = cargo(&["run", "--profile", "test"]);
        assert!(
            has_succeeded == succeeds && words.iter().all(|words| output.contains(words)),
            "{output}"
        );
        output.lines().find(|line| line.starts_with("glue of")).map(String::from)
    };

    let workspace = fs::read_to_string(root.join("Cargo.toml")).unwrap();
    // The last table names packages that the game does not have.
    let profiles =
        workspace.find("[profile").unwrap()..workspace.find("[profile.test.package]").unwrap();
    let manifest = format!(
        "[package]\nname = 'game'\nedition = '2024'\n[dependencies]\nbt-vm.path = {:?}\n\
         [build-dependencies]\nbt-compiler.path = {:?}\n{}",
        root.join("vm"),
        root.join("compiler"),
        &workspace[profiles],
    );
    ["ai", "src"].into_iter().for_each(|folder| fs::create_dir(game.path().join(folder)).unwrap());
    fs::copy(root.join("Cargo.lock"), game.path().join("Cargo.lock")).unwrap();
    write("Cargo.toml", &manifest);
    write("build.rs", BUILD);
    write("src/main.rs", MAIN);
    write("ai/guard.bt", "import \"leaves.bt\"\ntree main { walk() }");

    run_with("action walk(speed: float = 2)", true, &["walks at 2"]);
    let written = run_with("action walk(speed: float = 3)", true, &["walks at 3", "glue of"]);
    assert_eq!(run_with("action walk(speed: float = 3)", true, &["Compiling game"]), written);
    run_with(
        "action walk(speed: flaot = 3)",
        false,
        &["ai/leaves.bt:1:20", "did you mean `float`?"],
    );
    run_with("action walk(speed: int = 3)", false, &["method `walk` has an incompatible type"]);
    run_with("action walk(speed: float = 3) action flee()", false, &["missing: `flee`"]);

    // What `bt bind --native` wrote for another release.
    let source = [("guard.bt", "action walk(speed: float = 2) tree main { walk() }")];
    let glue = Compiler::new().compile(Path::new("guard.bt"), &source).glue(Language::NativeRust);
    write("src/guard.rs", &glue.unwrap().replacen("{ revision ", "{ revision 99", 1));
    write("src/main.rs", &format!("mod guard;{}", &MAIN[MAIN.find("struct").unwrap()..]));
    run_with("action walk()", false, &["from another release of bt: generate it again"]);

    // Native code needs no `std`, and a large tree has none.
    write("src/guard.rs", "");
    fs::remove_file(game.path().join("src/main.rs")).unwrap();
    write(
        "src/lib.rs",
        &format!(
            "#![no_std] #![forbid(unsafe_code)] pub {}",
            &MAIN[..MAIN.find("struct").unwrap()]
        ),
    );
    let (has_built, output) = cargo(&["build", "--profile", "test"]);
    assert!(has_built && !output.contains("warning"), "{output}");
    // A label for every instruction must not nest deeper than rustc can parse.
    let forks = "force_success { c() } ".repeat(MOST_INSTRUCTIONS - 2);
    write("ai/leaves.bt", &format!("condition c() tree walk {{ {forks} }}"));
    let (has_built, output) = cargo(&["build", "--profile", "test"]);
    assert!(has_built && !output.contains("warning"), "{output}");
    write("ai/leaves.bt", &format!("var n: int tree walk {{ {} }}", "n += 1 ".repeat(3000)));
    let (has_built, output) = cargo(&["build", "--profile", "test"]);
    assert!(
        has_built && output.contains("ai/guard.bt: the program keeps the interpreter"),
        "{output}"
    );

    let (_, linked) = cargo(&["tree", "--edges", "normal", "--prefix", "none"]);
    let linked: Vec<_> = linked.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(linked, ["game", "bt-vm", "libm"]);
}
