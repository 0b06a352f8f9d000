//! Ids across changes that the page knows nothing of. Edits are tested through the server.

use std::io;
use std::path::Path;

use bt_compiler::{Compiler, Loader};

use super::*;

struct Text(String);

impl Loader for Text {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let is_main = path.extension().is_some();
        is_main.then(|| self.0.clone().into()).ok_or(io::ErrorKind::NotFound.into())
    }
}

fn program(file: &str, body: &str) -> Program<()> {
    let head = "import \"std\" var n: int action a() action b() action c() tree t { a() b() }";
    let text = Text(format!("{head}\ntree main {{\n{body}\n}}"));
    let compilation = Compiler::new().compile(Path::new(file), &text);
    Program::new(compilation.bytecode().expect(body), ()).unwrap()
}

fn ids(identities: &mut Identities, program: &Program<()>) -> Vec<String> {
    identities.of(program, &Outline::of(program, |_| false))
}

/// For each box below the root, the number of the box that it was, or `+`. A `!` says that an edit
/// which began before the change would be refused.
fn follow(before: &str, after: &str) -> String {
    let (mut identities, before) = (Identities::default(), program("p.bt", before));
    let (old, after) = (ids(&mut identities, &before), program("p.bt", after));
    let (new, now) = (ids(&mut identities, &after), identities.version(&after));
    let marks = new[1..].iter().map(|id| {
        let has_changed = identities.has_changed(&now, id, Extent::Head, fingerprint(&before), "");
        let number = old.iter().position(|old| old == id).map_or("+".into(), |it| it.to_string());
        number + if has_changed { "!" } else { "" }
    });
    Vec::from_iter(marks).join(" ")
}

#[test]
fn boxes_are_found_again_after_another_editor_saves() {
    #[rustfmt::skip]
    let cases = [
        ("wait(1s) wait(2s)", "wait(9s) wait(1s) wait(2s)", "+ 1 2"),
        ("wait(1s) wait(2s) a()", "wait(2s) a()", "2 3"),
        ("wait(1s) a() n = 1", "wait(5s) a() n += 2", "1! 2 3!"),
        ("a() b() c()", "b() c() a()", "2 3 1!"),
        ("a() b()", "a() repeat { b() }", "1 + 2!"),
        ("a() b()", "a() c()", "1 +"),
        ("sequence { a() b() }", "sequence { c() } sequence { a() b() n = 1 }", "+ + 1 2 3 +"),
        ("when(n > 1) { a() } when(n > 2) { b() }", "when(n > 3) { b() }", "3! 4"),
        ("race { wait(1s) a() } repeat { wait(2s) b() }", "race { wait(2s) a() } repeat { wait(3s) b() }", "1 2! 3 4 5! 6"),
        ("a() // one\na() // two", "a()\na() // one\na() // two", "+ 1 2"),
        ("// one\na()\n// two\na()", "// two\na()", "2"),
        ("a()\nb()\na()", "b()\na()", "2 3!"),
        ("a()\na()", "c()\na()\na()", "+ 1 2"),
        ("t()\nc()\nt()", "c()\nt()", "4 5! 6! 7!"),
        ("if(n > 0) { a() } else { b() }", "c() if(n > 1) { a() } else { b() }", "+ 1! 2 3 4"),
    ];
    for (before, after, expected) in cases {
        assert_eq!(follow(before, after), expected, "{before} to {after}");
    }
}

#[test]
fn programs_that_take_turns_keep_their_own_ids() {
    let mut identities = Identities::default();
    let sources = [("p.bt", "a() b() c()"), ("q.bt", "a() b() c()"), ("p.bt", "n = 1 t() n = 2")];
    let mut all = || sources.map(|(file, body)| ids(&mut identities, &program(file, body)));
    let first = all();
    assert_eq!(all(), first);
    assert!(first[0].iter().all(|id| id.starts_with('/') && !first[1].contains(id)));

    let other = ids(&mut identities, &program("p.bt", "race { wait(1s) wait(2s) wait(3s) }"));
    assert!(other.iter().all(|id| !first.concat().contains(id)));
}

#[test]
fn opening_a_call_of_the_library_changes_no_id() {
    let (mut identities, program) = (Identities::default(), program("p.bt", "once { a() } b()"));
    let closed = ids(&mut identities, &program);
    let open = identities.of(&program, &Outline::of(&program, |_| true));
    assert_eq!(HashSet::<&String>::from_iter(&open).len(), open.len());
    assert!(open.len() > closed.len());
    assert_eq!(Vec::from_iter(open.into_iter().filter(|id| closed.contains(id))), closed);
}
