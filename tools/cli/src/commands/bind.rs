//! `bt bind`.

use std::path::PathBuf;

use bt_compiler::internal::{Refusal, native_refusal};
use bt_compiler::{Compilation, Language};

use super::changes;
use crate::failure::{Failure, Outcome};
use crate::{files, terminal};

/// Generate typed glue for a host from a program's declarations
#[derive(clap::Args)]
pub struct Bind {
    /// The .bt file
    file: PathBuf,
    /// The host's language
    #[arg(long, value_enum)]
    lang: Lang,
    /// For Rust, also compile the tree to Rust. Such glue works only with this release of bt
    #[arg(long)]
    native: bool,
    /// For C#, also compile the tree to C#, so that it needs no native library. Such glue works only with this release of bt
    #[arg(long)]
    managed: bool,
    /// Where to write the glue
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Keep running, and generate it again whenever the file or an import is saved
    #[arg(long)]
    watch: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Lang {
    Rust,
    /// A header for C and C++
    C,
    Csharp,
}

impl Bind {
    pub fn run(self) -> Outcome {
        let language = match (self.lang, self.native, self.managed) {
            (Lang::Rust, false, false) => Language::Rust,
            (Lang::Rust, true, false) => Language::NativeRust,
            (Lang::C, false, false) => Language::C,
            (Lang::Csharp, false, false) => Language::CSharp,
            (Lang::Csharp, false, true) => Language::ManagedCSharp,
            (Lang::C | Lang::Csharp, true, _) => {
                return Err(Failure::Usage("`--native` is only for `--lang rust`".into()));
            }
            (Lang::Rust | Lang::C, _, true) => {
                return Err(Failure::Usage("`--managed` is only for `--lang csharp`".into()));
            }
        };
        if self.watch {
            return self.keep_current(language);
        }
        self.write(&files::compile(&self.file)?, language)
    }

    /// Returns only if the file is of a sort that could never be compiled.
    fn keep_current(&self, language: Language) -> Outcome {
        files::refuse_scenario(&self.file)?;
        let (output, good) = (self.output.display(), terminal::GOOD);
        terminal::warn(format_args!("watching {}; press Ctrl-C to stop\n", self.file.display()));
        let mut watched = vec![self.file.clone()];
        loop {
            // The files are read before they are compiled, so an edit in between counts as a change.
            // If compiling leads to other files than those, it is done again for the same reason.
            let contents = changes::read(&watched);
            let compilation = files::compile(&self.file)?;
            let used: Vec<PathBuf> = compilation.files().map(PathBuf::from).collect();
            if used != watched {
                watched = used;
                continue;
            }
            match self.write(&compilation, language) {
                Ok(()) => terminal::warn(format_args!("{good}up to date{good:#} {output}\n")),
                Err(failure) => {
                    failure.report();
                    terminal::warn(format_args!("{output} is left as it was\n"));
                }
            }
            changes::wait(&watched, &contents);
        }
    }

    fn write(&self, compilation: &Compilation, language: Language) -> Outcome {
        terminal::show_diagnostics(compilation.diagnostics());
        let glue = compilation.glue(language).ok_or(Failure::Reported)?;
        if self.managed && native_refusal(compilation) == Some(Refusal::NoTree) {
            let path = self.file.display();
            let message =
                format!("{path} has no tree where an agent could start, which `--managed` needs");
            return Err(Failure::Message(message));
        }
        if let Some(refusal) = self.native.then(|| native_refusal(compilation)).flatten() {
            let (path, busy) = (self.file.display(), terminal::BUSY);
            terminal::warn(format_args!("{busy}warning{busy:#}: {path}: {refusal}\n"));
        }
        // Build tools go by the time of change, and would compile all that includes the glue again.
        if files::read(&self.output).is_ok_and(|old| old == glue.as_bytes()) {
            return Ok(());
        }
        files::write_output(&self.output, glue.as_bytes(), compilation.files())
    }
}
