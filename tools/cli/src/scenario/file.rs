//! Reads a scenario's file with those that it includes, and the keys at their tops.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use bt_vm::{Bytecode, Duration, Group, Program};
use toml_edit::Item;

use super::cast::{self, Defaults};
use super::expect::Difference;
use super::sheet::Sheet;
use super::steps::StepReader;
use super::values::{self, Entry};
use super::{
    AgentName, Attachment, Fault, Member, Origin, Scenario, Script, Settings, link_options,
};
use crate::failure::{Failure, Outcome};
use crate::files::{self, TextFile, real};

const DEFAULT_DT: Duration = Duration::from_millis(100);
const KEYS: [&str; 7] = ["include", "source", "tree", "dt", "seed", "agent", "step"];

/// A scenario's TOML, not yet checked against a program. The default one is empty.
#[derive(Default)]
pub struct ScenarioFile {
    /// The file itself, then the one that it includes, and so on. An index is a file's *depth*.
    sheets: Vec<Sheet>,
}

impl ScenarioFile {
    pub fn read(path: &Path) -> Outcome<Self> {
        Self::parse(path, TextFile::read(path)?)
    }

    pub fn parse(path: &Path, text: TextFile) -> Outcome<Self> {
        let (mut sheets, mut seen) = (vec![Sheet::parse(path, text)?], vec![real(path)]);
        while let Some(sheet) = sheets.last()
            && let Some(item) = sheet.root.get("include")
        {
            let included = sheet.beside(item).map_err(|fault| sheet.errors([fault]))?;
            let refuse = |message| Err(sheet.errors([Fault::new(item.span(), message)]));
            if let Some(first) = seen.iter().position(|path| *path == real(&included)) {
                let cycle = sheets[first..].iter().chain([&sheets[first]]);
                let cycle: Vec<_> = cycle.map(|sheet| sheet.path.display().to_string()).collect();
                return refuse(format!("a scenario includes itself: {}", cycle.join(" → ")));
            }
            if !included.is_file() || files::is_source(&included) || files::is_bytecode(&included) {
                return refuse(format!("`{}` is not a scenario", included.display()));
            }
            seen.push(real(&included));
            sheets.push(Sheet::read(&included)?);
        }
        Ok(Self { sheets })
    }

    /// Whether a file in a folder is a scenario, as against some other tool's TOML.
    pub fn seems_to_be_at(path: &Path) -> bool {
        let is_key = |line: &str| {
            let line: String = line.split_whitespace().collect();
            ["[[step", "[step]", "step="].iter().any(|start| line.starts_with(start))
                || line.starts_with("source=") && line.contains(".bt")
        };
        let has_keys = || {
            let Ok(bytes) = files::read(path) else { return true };
            let text = bt_grammar::decode(&bytes)
                .unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into_owned());
            text.lines().any(is_key) || only_includes(path, text)
        };
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
            && !path.is_dir()
            && (path.with_extension("bt").is_file() || has_keys())
    }

    /// Takes out each file that one of the others includes, and that has no steps or no program.
    /// Such a file is no test by itself, and is checked as part of those that include it.
    pub fn drop_bases(paths: &mut Vec<PathBuf>) {
        let mut bases = HashSet::new();
        for Self { sheets } in paths.iter().filter_map(|path| Self::read(path).ok()) {
            for depth in 1..sheets.len() {
                let alone = &sheets[depth..];
                if alone.iter().all(|sheet| sheet.root.get("step").is_none())
                    || alone.iter().all(|sheet| sheet.source().is_none())
                        && !names_all_sources(alone)
                {
                    bases.insert(real(&sheets[depth].path));
                }
            }
        }
        paths.retain(|path| !bases.contains(&real(path)));
    }

    /// The program that it is for. It needs none if each `[[agent]]` names its own.
    pub fn source(&self) -> Outcome<Option<PathBuf>> {
        self.sheets.iter().find_map(Sheet::source).transpose()
    }

    /// Checks everything against the programs. `main` is the scenario's own, with its file.
    pub fn resolve(
        &self,
        main: Option<(&Path, &Bytecode)>,
        settings: Settings,
    ) -> Outcome<Scenario> {
        let mut faults = Vec::new();
        let (mut tree, mut dt, mut seed, mut steps) = (None, DEFAULT_DT, 0, Vec::new());
        for (depth, sheet) in self.sheets.iter().enumerate().rev() {
            for Entry { key, span, item } in values::entries(&sheet.root).unwrap_or_default() {
                let read = match key.as_str() {
                    "include" | "source" => values::text(item).map(drop),
                    "tree" => values::text(item).map(|name| tree = Some((name, depth, item))),
                    "dt" => values::dt(item).map(|value| dt = value),
                    "seed" => values::count(item).map(|value| seed = value),
                    "agent" => Ok(()),
                    "step" => values::tables(item, "steps, each headed `[[step]]`").map(|tables| {
                        steps.extend((1..).map(|number| Origin { depth, number }).zip(tables))
                    }),
                    _ => Err(Fault::unknown(span, "key", &key, KEYS.into_iter())),
                };
                faults.extend(read.err().map(|fault| (depth, fault)));
            }
        }

        let tree = tree.filter(|_| settings.tree.is_none());
        let tree_place = tree.as_ref().map(|(_, depth, item)| (*depth, item.span()));
        let tree = settings.tree.or(tree.map(|(name, ..)| name));
        let (seed, observe) = (settings.seed.unwrap_or(seed), settings.observe);
        let link_main = |(source, bytecode): (&Path, &Bytecode)| {
            let options = link_options(tree.as_deref(), observe);
            Program::with_options(bytecode, Script, options).map_err(|error| match &tree_place {
                Some((depth, span)) => {
                    self.sheets[*depth].errors([Fault::new(span.clone(), error.to_string())])
                }
                None => Failure::about(source, error),
            })
        };
        let members = match (agent_list(&self.sheets), main) {
            (Some((sheet, list)), _) => {
                // A wrong `tree` is reported where it is written, whichever agents it is for.
                main.filter(|_| tree.is_some()).map(link_main).transpose()?;
                let defaults = Defaults { program: main, tree: tree.as_deref(), seed, observe };
                cast::link(sheet, &cast::read(sheet, list)?, &defaults)?
            }
            (None, Some(main)) => {
                let (name, program) = (AgentName::default(), link_main(main)?);
                vec![Member { name, source: main.0.into(), tree, seed, program }]
            }
            (None, None) => return Err(self.lack_of_program()),
        };

        let programs = || members.iter().map(|member| member.program.bytecode());
        let (group, dt) = (Group::new(programs())?, settings.dt.unwrap_or(dt));
        let mut scenario =
            Scenario { members, group, attached: Vec::new(), observe, dt, seed, steps: Vec::new() };
        (scenario.steps, scenario.attached) =
            StepReader::new(&scenario, &self.sheets, &mut faults).read(&steps)?;
        let programs = scenario.members.iter().map(|member| member.program.bytecode());
        scenario.group =
            Group::new(programs.chain(scenario.attached.iter().map(Attachment::bytecode)))?;
        if faults.is_empty() { Ok(scenario) } else { Err(self.errors(faults)) }
    }

    fn lack_of_program(&self) -> Failure {
        let path = self.sheets.first().map_or(Path::new(""), |sheet| &sheet.path);
        let message = format!(
            "there is no `{}` for this scenario; name its program with `source = \"…\"`",
            path.with_extension("bt").display()
        );
        Failure::about(path, message)
    }

    /// Shows each expectation that was not met, in the file that has it.
    pub fn failure(&self, differences: Vec<Difference>) -> Failure {
        self.errors(differences.into_iter().map(|each| (each.depth, each.fault)).collect())
    }

    /// Saves the files with their expectations put right, if all of them can be.
    pub fn update(&self, differences: Vec<Difference>) -> Outcome {
        // An included file that is played with other settings than its own would be put wrong.
        let has_settings = |sheet: &Sheet| {
            sheet.source().is_some()
                || ["tree", "dt", "seed", "agent"].iter().any(|key| sheet.root.get(key).is_some())
        };
        let deepest = self.sheets.iter().position(has_settings).unwrap_or(self.sheets.len());

        let mut corrections: Vec<_> = self.sheets.iter().map(|_| Vec::new()).collect();
        let mut hopeless = Vec::new();
        for Difference { depth, fault, correction } in differences {
            let why_not = match correction {
                Some(correction) if depth <= deepest => {
                    corrections[depth].push((fault.span, correction));
                    continue;
                }
                Some(_) => "this file is included by one with settings of its own",
                None => "it cannot tell what this should be",
            };
            let help = fault.help.as_ref().map_or(String::new(), |help| format!("{help}\n"));
            let help = format!("{help}`--update` changed nothing, since {why_not}");
            hopeless.push((depth, fault.help(help)));
        }
        if !hopeless.is_empty() {
            return Err(self.errors(hopeless));
        }
        let changed = self.sheets.iter().zip(corrections).filter(|(_, list)| !list.is_empty());
        let texts = changed.map(|(sheet, list)| Ok((&sheet.path, sheet.corrected(list)?)));
        let texts = texts.collect::<Outcome<Vec<_>>>()?;
        texts.into_iter().try_for_each(|(path, bytes)| files::write(path, &bytes))
    }

    /// Each fault comes with the depth of its file. They are shown in the order of the steps.
    fn errors(&self, mut faults: Vec<(usize, Fault)>) -> Failure {
        let by_file = self.sheets.iter().enumerate().rev().filter_map(|(depth, sheet)| {
            let here: Vec<_> = faults.extract_if(.., |(of, _)| *of == depth).collect();
            (!here.is_empty()).then(|| sheet.errors(here.into_iter().map(|(_, fault)| fault)))
        });
        Failure::Several(by_file.collect())
    }
}

/// The `[[agent]]`s that count, which are those of the outermost file that has any.
fn agent_list(sheets: &[Sheet]) -> Option<(&Sheet, &Item)> {
    sheets.iter().find_map(|sheet| Some((sheet, sheet.root.get("agent")?)))
}

/// Whether there are `[[agent]]`s, and each has a `source`.
fn names_all_sources(sheets: &[Sheet]) -> bool {
    let agents = agent_list(sheets).and_then(|(_, list)| values::tables(list, "agents").ok());
    agents.is_some_and(|agents| agents.iter().all(|agent| agent.get("source").is_some()))
}

/// Whether a file replays another, perhaps with other settings. Other tools have an `include` too,
/// so it must have no key that a scenario does not.
fn only_includes(path: &Path, text: String) -> bool {
    text.contains("include")
        && Sheet::parse(path, text.into()).is_ok_and(|Sheet { root, .. }| {
            let entries = values::entries(&root).unwrap_or_default();
            root.get("include").is_some_and(|item| item.is_str())
                && entries.iter().all(|entry| KEYS.contains(&&*entry.key))
        })
}
