//! The page of `bt ui` is embedded as a folder, which cargo would not otherwise watch.

fn main() {
    println!("cargo::rerun-if-changed=ui");
}
