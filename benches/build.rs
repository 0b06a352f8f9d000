//! Compiles the workloads' programs, as a game would.

fn main() -> Result<(), bt_compiler::BuildError> {
    ["soldier", "forager", "guard", "deep", "wide", "idle", "boss"]
        .iter()
        .try_for_each(|name| bt_compiler::build(format!("programs/{name}.bt")))
}
