//! Gives each box an id that outlives edits, for selections, folds and breakpoints to go by.
//!
//! A box keeps the id of the box that it is paired with in the version before. An edit from the page
//! says exactly which that is. After any other change, the two versions are compared.

mod matching;
mod shape;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet, VecDeque};
use std::rc::Rc;

use bt_vm::Program;
use matching::Matching;
pub use shape::fingerprint;
use shape::{Key, Shape, key_of, shapes_of};

use crate::edit::Origins;
use crate::graph::Outline;

/// How many versions of a tree get their old ids back if they return.
const MOST_VERSIONS: usize = 16;

/// An edit that began more changes ago than this is refused.
const MOST_CHANGES: usize = 256;

#[derive(Default)]
pub struct Identities {
    lineages: Vec<Lineage>,
    /// No id is given out twice.
    last_id: u64,
}

/// The versions of one tree of one program.
#[derive(Default)]
struct Lineage {
    /// The one that was last in use comes first.
    versions: VecDeque<Rc<Version>>,
    /// What led to each version that has been in use. The latest comes first.
    changes: VecDeque<Change>,
}

/// The boxes of a tree at one time, with their ids.
pub struct Version {
    lineage: usize,
    /// The names of the main file and of the tree.
    name: (String, String),
    fingerprint: u64,
    shapes: Vec<Shape>,
    ids: Vec<u64>,
    indices: HashMap<Key, usize>,
}

struct Change {
    /// That of the version that it led to.
    fingerprint: u64,
    /// The page that made it.
    author: Option<String>,
    disturbed: HashSet<u64>,
    refilled: HashSet<u64>,
}

/// How much of a node an edit relies on.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Head,
    Subtree,
}

impl Identities {
    /// An id for each box of the outline. Each begins with `/`, so none is the name of a variable.
    pub fn of(&mut self, program: &Program<()>, outline: &Outline) -> Vec<String> {
        let version = self.version(program);
        // A box inside an open call of the standard library is numbered within that call.
        let (mut owners, mut counts) = (Vec::<u64>::new(), HashMap::<u64, usize>::new());
        let ids = outline.items.iter().map(|item| {
            let own = version.indices.get(&key_of(item)).map(|&index| version.ids[index]);
            let owner = own.or(item.parent.map(|parent| owners[parent])).unwrap_or_default();
            owners.push(owner);
            match own {
                Some(id) => format!("/{id}"),
                None => {
                    format!("/{owner}/{}", counts.entry(owner).and_modify(|n| *n += 1).or_default())
                }
            }
        });
        ids.collect()
    }

    /// The version that a program is, which is from now on the latest of its lineage.
    pub fn version(&mut self, program: &Program<()>) -> Rc<Version> {
        let fingerprint = fingerprint(program);
        let mut known = self.lineages.iter().flat_map(|lineage| &lineage.versions);
        if let Some(known) = known.find(|known| known.fingerprint == fingerprint).cloned() {
            self.restore(&known, None);
            return known;
        }
        // Programs in different folders can have one name, so most of the boxes must be alike too.
        let (name, shapes) = (name_of(program), shapes_of(program));
        let latest = self.lineages.iter().filter_map(|lineage| lineage.versions.front());
        let namesakes = Vec::from_iter(latest.filter(|it| it.name == name).cloned());
        let best = (namesakes.iter())
            .map(|old| (&**old, Matching::by_likeness(&old.shapes, &shapes)))
            .filter(|(old, found)| found.unchanged() * 2 >= old.shapes.len().min(shapes.len()))
            .max_by_key(|(_, found)| found.unchanged());
        let (lineage, ids) = match &best {
            Some((old, found)) => (old.lineage, self.inherit(old, found, None, fingerprint)),
            None => self.begin_lineage(shapes.len(), fingerprint),
        };
        self.remember(Version::new(lineage, program, shapes, ids))
    }

    /// Notes that a page has edited one version into a program.
    pub fn follow_edit(
        &mut self,
        old: &Version,
        program: &Program<()>,
        origins: &Origins,
        author: &str,
    ) {
        let shapes = shapes_of(program);
        let found = Matching::by_origins(&old.shapes, &shapes, origins);
        let ids = self.inherit(old, &found, Some(author), fingerprint(program));
        self.remember(Version::new(old.lineage, program, shapes, ids));
    }

    /// Goes back to a version with the ids that it had, as for an undo.
    pub fn restore(&mut self, version: &Rc<Version>, author: Option<&str>) {
        let lineage = &mut self.lineages[version.lineage];
        let Some(old) = lineage.versions.front().filter(|old| !Rc::ptr_eq(old, version)).cloned()
        else {
            return;
        };
        let found = Matching::by_ids((&old.shapes, &old.ids), (&version.shapes, &version.ids));
        lineage.log(&found, &version.ids, author, version.fingerprint);
        lineage.put_first(version.clone());
    }

    /// Whether anyone but `author` has changed a box since the version with the fingerprint `since`.
    pub fn has_changed(
        &self,
        now: &Version,
        id: &str,
        extent: Extent,
        since: u64,
        author: &str,
    ) -> bool {
        let id = id.split('/').nth(1).and_then(|id| id.parse().ok()).unwrap_or_default();
        let changes = &self.lineages[now.lineage].changes;
        let Some(count) = changes.iter().position(|change| change.fingerprint == since) else {
            return true;
        };
        changes.iter().take(count).filter(|it| it.author.as_deref() != Some(author)).any(|it| {
            it.disturbed.contains(&id) || extent == Extent::Subtree && it.refilled.contains(&id)
        })
    }

    fn new_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    fn begin_lineage(&mut self, count: usize, fingerprint: u64) -> (usize, Vec<u64>) {
        let (disturbed, refilled) = Default::default();
        let changes = [Change { fingerprint, author: None, disturbed, refilled }].into();
        self.lineages.push(Lineage { changes, ..Lineage::default() });
        (self.lineages.len() - 1, (0..count).map(|_| self.new_id()).collect())
    }

    /// The ids of the version that follows `old`.
    fn inherit(
        &mut self,
        old: &Version,
        found: &Matching<'_>,
        author: Option<&str>,
        fingerprint: u64,
    ) -> Vec<u64> {
        let ids = found.old_of.iter().map(|it| it.map_or_else(|| self.new_id(), |it| old.ids[it]));
        let ids = Vec::from_iter(ids);
        self.lineages[old.lineage].log(found, &ids, author, fingerprint);
        ids
    }

    fn remember(&mut self, version: Version) -> Rc<Version> {
        let version = Rc::new(version);
        for lineage in &mut self.lineages {
            lineage.versions.retain(|other| other.fingerprint != version.fingerprint);
        }
        self.lineages[version.lineage].put_first(version.clone());
        version
    }
}

impl Lineage {
    fn put_first(&mut self, version: Rc<Version>) {
        self.versions.retain(|other| other.fingerprint != version.fingerprint);
        self.versions.push_front(version);
        self.versions.truncate(MOST_VERSIONS);
    }

    fn log(&mut self, found: &Matching<'_>, ids: &[u64], author: Option<&str>, fingerprint: u64) {
        let [disturbed, refilled] = [found.disturbed(), found.refilled()]
            .map(|boxes| boxes.into_iter().map(|index| ids[index]).collect());
        let author = author.map(String::from);
        self.changes.push_front(Change { fingerprint, author, disturbed, refilled });
        self.changes.truncate(MOST_CHANGES);
    }
}

impl Version {
    fn new(lineage: usize, program: &Program<()>, shapes: Vec<Shape>, ids: Vec<u64>) -> Self {
        let indices = shapes.iter().enumerate().map(|(index, shape)| (shape.key, index)).collect();
        let (name, fingerprint) = (name_of(program), fingerprint(program));
        Self { lineage, name, fingerprint, shapes, ids, indices }
    }
}

fn name_of(program: &Program<()>) -> (String, String) {
    let file = program.bytecode().module().files.first().map(|file| file.path.to_string());
    (file.unwrap_or_default(), program.root().name().into())
}
