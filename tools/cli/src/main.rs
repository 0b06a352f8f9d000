//! The `bt` command.

#![forbid(unsafe_code)]

mod commands;
mod costs;
mod difference;
mod edit;
mod failure;
mod files;
mod folders;
mod graph;
mod lsp;
mod programs;
mod scenario;
mod source_map;
mod terminal;
mod trace;
mod ui;
mod why;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use failure::Failure;

/// Check, build, run and test behavior trees.
#[derive(Parser)]
#[command(name = "bt", version, after_help = EXIT_STATUS)]
enum Command {
    New(commands::New),
    Check(commands::Check),
    Build(commands::Build),
    Run(commands::Run),
    Test(commands::Test),
    Dis(commands::Dis),
    Bind(commands::Bind),
    Fmt(commands::Fmt),
    Graph(commands::Graph),
    Ui(commands::Ui),
    Lsp(commands::Lsp),
    Completions(commands::Completions),
    #[command(hide = true)]
    Roles(commands::Roles),
}

const EXIT_STATUS: &str = "Exit status: 0 for success, 1 for an error in the input or a failed test, 2 for a wrong command line.";

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Check(check) => check.run(),
        Command::Build(build) => build.run(),
        Command::Run(run) => run.run(),
        Command::Test(test) => test.run(),
        Command::Dis(dis) => dis.run(),
        Command::Bind(bind) => bind.run(),
        Command::New(new) => new.run(),
        Command::Fmt(fmt) => fmt.run(),
        Command::Graph(graph) => graph.run(),
        Command::Ui(ui) => ui.run(),
        Command::Lsp(lsp) => lsp.run(),
        Command::Completions(completions) => completions.run(Command::command()),
        Command::Roles(roles) => roles.run(),
    };
    match outcome {
        Ok(()) | Err(Failure::OutputClosed) => ExitCode::SUCCESS,
        Err(failure) => {
            failure.report();
            ExitCode::from(if let Failure::Usage(_) = failure { 2 } else { 1 })
        }
    }
}
