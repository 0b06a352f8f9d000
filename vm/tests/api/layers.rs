//! The crate's modules import one another in one direction: that in which `lib.rs` lists them.

use std::fs;
use std::path::Path;

/// The code of a file or of a folder's files, without comments.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap();
    text.lines().filter(|line| !line.trim_start().starts_with("//")).collect()
}

#[test]
fn no_module_imports_a_later_one() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = fs::read_to_string(source.join("lib.rs")).unwrap();
    let modules: Vec<&str> =
        root.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    assert!(modules.len() > 15, "{modules:?}");

    let mut faults = Vec::new();
    for (index, module) in modules.iter().enumerate() {
        let folder = source.join(module);
        let code = code(&if folder.is_dir() { folder } else { folder.with_extension("rs") });
        for path in code.split("crate::").skip(1) {
            let used = path.split(|letter: char| !letter.is_alphanumeric()).next().unwrap();
            if !modules[..=index].contains(&used) && (*module, used) != ("bytecode", "value") {
                faults.push(format!("`{module}` imports `{used}`"));
            }
        }
    }
    assert_eq!(faults, [""; 0]);
}
