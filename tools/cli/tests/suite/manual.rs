//! The snippets of the README and the manual.
//!
//! A `bt` block must compile. A `toml` block is a scenario for the `bt` block before it, and must
//! pass. Either may begin with a comment that names its file, for later blocks to import or run.
//! In a `console` block, each `$ bt …` must print what follows it.

use std::fs;

use crate::{bt, folder, repository};

fn pages() -> Vec<(String, String)> {
    let docs = fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs
        .chain([repository().join("README.md")])
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages
        .map(|path| {
            (path.file_name().unwrap().to_str().unwrap().into(), fs::read_to_string(path).unwrap())
        })
        .collect()
}

#[test]
fn every_snippet_works() {
    let mut checked = 0;
    for (page, text) in pages() {
        let (folder, mut program) = (folder(&[]), String::new());
        for block in text.split("\n```").skip(1).step_by(2) {
            let (language, code) = block.split_once('\n').unwrap();
            let named = code.lines().next().unwrap().trim_start_matches(['/', '#', ' ']);
            let name = |otherwise: String| {
                if named.ends_with(&format!(".{language}")) { named.to_owned() } else { otherwise }
            };
            match language {
                "bt" => {
                    program = name("snippet.bt".into());
                    fs::write(folder.path().join(&program), code).unwrap();
                    let output = bt(&folder, &format!("check --deny-warnings {program}"));
                    assert_eq!(output.status, 0, "{page}: {}", output.err);
                    assert_eq!(bt_grammar::format(code).unwrap().trim_end(), code, "{page}");
                }
                "toml" if code.contains("[[step]]") => {
                    let scenario = name(program.replace(".bt", ".toml"));
                    fs::write(folder.path().join(&scenario), code).unwrap();
                    let output = bt(&folder, &format!("test {scenario}"));
                    assert_eq!(output.status, 0, "{page}: {}", output.err);
                }
                "console" => {
                    for (arguments, expected) in code
                        .split("$ bt ")
                        .skip(1)
                        .map(|run| run.split_once('\n').unwrap_or((run, "")))
                    {
                        let output = bt(&folder, arguments);
                        assert_eq!(
                            format!("{}{}", output.out, output.err).trim(),
                            expected.trim(),
                            "{page}: bt {arguments}"
                        );
                    }
                }
                _ => continue,
            }
            checked += 1;
        }
    }
    assert!(checked >= 20, "only {checked} snippets were found");
}

#[test]
fn the_page_on_jobs_shows_the_example_as_it_is() {
    let read = |path: &str| fs::read_to_string(repository().join(path)).unwrap();
    for name in ["colony.bt", "worker.bt", "haul.bt"] {
        let block = format!("// {name}\n{}```", read(&format!("examples/colony/{name}")));
        assert!(read("docs/jobs.md").contains(&block), "{name}");
    }
}

#[test]
fn every_link_leads_to_a_file() {
    for (page, text) in pages() {
        let base = repository().join(if page == "README.md" { "" } else { "docs" });
        for link in text.split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap()) {
            assert!(link.starts_with("https:") || base.join(link).exists(), "{page}: {link}");
        }
    }
}

#[test]
fn the_limits_page_has_each_limit() {
    let page = fs::read_to_string(repository().join("docs/formats.md")).unwrap().replace(',', "");
    for limit in bt_vm::Limit::ALL {
        assert!(page.contains(&format!("| `{limit:?}` | {} |", limit.most())), "{limit:?}");
    }
}
