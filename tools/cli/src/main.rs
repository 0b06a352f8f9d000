//! The `bt` command.

#![forbid(unsafe_code)]

mod commands;
mod failure;
mod files;
mod scenario;
mod source_map;
mod terminal;
mod trace;

use std::process::ExitCode;

use clap::Parser;

use failure::Failure;

/// Check, build, run and test behavior trees.
#[derive(Parser)]
#[command(name = "bt", version, after_help = EXIT_STATUS)]
enum Command {
    Check(commands::Check),
    Build(commands::Build),
    Run(commands::Run),
    Test(commands::Test),
    Dis(commands::Dis),
    Bind(commands::Bind),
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
    };
    match outcome {
        Ok(()) | Err(Failure::OutputClosed) => ExitCode::SUCCESS,
        Err(failure) => {
            failure.report();
            ExitCode::FAILURE
        }
    }
}
