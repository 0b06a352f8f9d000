//! `bt ui`.

use std::io::Write;
use std::net::SocketAddr;
use std::path::PathBuf;

use crate::failure::Outcome;
use crate::terminal;
use crate::ui::{Server, Session};

/// See a program run, and edit it as a graph, in the browser
#[derive(clap::Args)]
pub struct Ui {
    /// A .bt file; or to look without editing, a .btc file or a .btr recording
    #[arg(required_unless_present = "attach", conflicts_with = "attach")]
    file: Option<PathBuf>,
    /// The scenario to play [default: FILE with .toml, if there is one]
    #[arg(long, value_name = "S.toml", conflicts_with = "attach")]
    scenario: Option<PathBuf>,
    /// The tree to start at
    #[arg(long, value_name = "NAME", conflicts_with = "attach")]
    tree: Option<String>,
    /// Follow the agents of a game whose debugger listens at an address such as 127.0.0.1:7457, or wait for one
    #[arg(long, value_name = "ADDRESS", value_parser = loopback)]
    attach: Option<SocketAddr>,
    /// The port of the page [default: any that is free]
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    port: u16,
    /// Only print the page's address
    #[arg(long)]
    no_open: bool,
}

impl Ui {
    pub fn run(self) -> Outcome {
        let session = match self.attach {
            Some(address) => Session::attach(address)?,
            None => Session::open(&self.file.unwrap_or_default(), self.scenario, self.tree)?,
        };
        let (server, mut out) = (Server::bind(self.port)?, terminal::output());
        writeln!(out, "{}", server.address())?;
        out.flush()?;
        if !self.no_open
            && let Err(error) = open::that_detached(server.address())
        {
            terminal::warn(format_args!(
                "cannot start a browser ({error}); open the address above\n"
            ));
        }
        server.serve(session)
    }
}

fn loopback(text: &str) -> Result<SocketAddr, String> {
    let address: SocketAddr = text
        .replacen("localhost", "127.0.0.1", 1)
        .parse()
        .map_err(|_| "write it as in 127.0.0.1:7457")?;
    let refusal = "a game listens only on loopback; to reach another device, forward the port";
    if address.ip().is_loopback() { Ok(address) } else { Err(refusal.into()) }
}
