//! One module for each command.

mod bind;
mod build;
mod check;
mod dis;
mod run;
mod test;
mod watch;

pub use bind::Bind;
pub use build::Build;
pub use check::Check;
pub use dis::Dis;
pub use run::Run;
pub use test::Test;
