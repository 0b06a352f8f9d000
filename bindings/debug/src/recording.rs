//! The file of an agent's last ticks: one JSON object, with the program inside it.

use bt_vm::{Bytecode, LinkOptions, Program};
use serde::{Deserialize, Serialize};

use crate::frame::Frame;
use crate::tree::Tree;

const FORMAT: &str = "bt recording";
/// Format 2 differs from the first only in that its bytecode is of format 2. Keys can be added freely.
const VERSION: u32 = 2;

/// The program that some frames are of.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subject {
    /// A `.btc` file, in hexadecimal.
    bytecode: String,
    tree: String,
}

impl Subject {
    pub(crate) fn of(tree: &Tree) -> Self {
        let bytecode = tree.bytecode.to_bytes().iter().map(|byte| format!("{byte:02x}")).collect();
        Self { bytecode, tree: tree.name().into() }
    }

    /// The program, bound to no host.
    pub fn link(&self) -> Result<Program<()>, String> {
        let byte = |pair: &[u8]| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok();
        let bytes: Option<Vec<u8>> = self.bytecode.as_bytes().chunks(2).map(byte).collect();
        let bytecode = Bytecode::from_bytes(&bytes.ok_or("its program is damaged")?);
        let program = bytecode.and_then(|bytecode| {
            Program::with_options(&bytecode, (), LinkOptions::new().tree(&self.tree))
        });
        program.map_err(|error| error.to_string())
    }
}

/// The file.
#[derive(Serialize, Deserialize)]
struct Stored {
    format: String,
    version: u32,
    name: String,
    key: u64,
    subject: Subject,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    guests: Vec<Subject>,
    frames: Vec<Frame>,
}

/// What a recording holds.
#[derive(Debug)]
pub struct Recording {
    /// The agent's name.
    pub name: String,
    /// And its key.
    pub key: u64,
    /// Its tree.
    pub tree: Tree,
    /// The trees of the agents in its slots, as the frames number them.
    pub guests: Vec<Tree>,
    /// Oldest first.
    pub frames: Vec<Frame>,
}

impl Recording {
    pub(crate) fn into_bytes(self) -> Vec<u8> {
        let Self { name, key, tree, guests, frames } = self;
        let (subject, guests) = (Subject::of(&tree), guests.iter().map(Subject::of).collect());
        let stored =
            Stored { format: FORMAT.into(), version: VERSION, name, key, subject, guests, frames };
        serde_json::to_vec(&stored).expect("it is plain data")
    }

    /// Reads and checks a file. The error is for people.
    pub fn read(bytes: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            format: String,
            version: u32,
        }

        let damaged =
            |cause: &dyn std::fmt::Display| format!("this is not a whole bt recording: {cause}");
        let Header { format, version } =
            serde_json::from_slice(bytes).map_err(|error| damaged(&error))?;
        if format != FORMAT {
            return Err(damaged(&"it is of another format"));
        } else if version > VERSION {
            return Err(format!(
                "the recording is of format {version}, from a newer bt; this one reads up to format {VERSION}"
            ));
        }
        let Stored { name, key, subject, guests, frames, .. } =
            serde_json::from_slice(bytes).map_err(|error| damaged(&error))?;
        let load = |subject: &Subject| {
            subject.link().map(|program| Tree::of(&program)).map_err(|cause| damaged(&cause))
        };
        let (tree, guests) =
            (load(&subject)?, guests.iter().map(load).collect::<Result<Vec<_>, _>>()?);
        let is_in_order = frames.is_sorted_by(|a, b| a.tick < b.tick);
        match is_in_order && frames.iter().all(|frame| frame.fits(&tree, &guests)) {
            true => Ok(Self { name, key, tree, guests, frames }),
            false => Err(damaged(&"its ticks do not fit its program")),
        }
    }
}
