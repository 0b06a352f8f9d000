//! What is being looked at, and who answers each request of the page.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use bt_debug::internal::Recording;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::identity::Identities;
use super::local::{Local, title_of};
use super::remote::Remote;
use super::sandbox::Deed;
use super::timeline::Timeline;
use super::{Answer, editing, local, remote, view};
use crate::failure::{Failure, Outcome};
use crate::files;

pub struct Session {
    source: Source,
    identities: Identities,
    /// Counts the times that the user has changed which boxes there are.
    rearrangements: u64,
}

/// Where the ticks come from.
enum Source {
    File(Box<Local>),
    Game(Box<Remote>),
    Recording { title: String, timeline: Box<Timeline> },
}

/// `revision` is the one that the page is showing, to which all that it says refers.
#[derive(Deserialize)]
pub struct Request {
    revision: Option<u64>,
    #[serde(flatten)]
    verb: Verb,
}

#[derive(Deserialize)]
#[serde(tag = "verb", rename_all = "snake_case")]
enum Verb {
    /// What is new since this tick.
    News {
        after: Option<u64>,
    },
    Why {
        tick: u64,
        item: Option<usize>,
    },
    /// Shows or hides the inside of a call of the standard library.
    Open {
        item: usize,
    },
    Act {
        deed: Deed,
    },
    #[serde(untagged)]
    Local(local::Verb),
    #[serde(untagged)]
    Editing(editing::Verb),
    #[serde(untagged)]
    Remote(remote::Verb),
}

impl Session {
    fn new(source: Source) -> Self {
        Self { source, identities: Identities::default(), rearrangements: 0 }
    }

    pub fn attach(address: SocketAddr) -> Outcome<Self> {
        Ok(Self::new(Source::Game(Remote::attach(address)?.into())))
    }

    /// A program with errors opens too, and shows them.
    pub fn open(path: &Path, scenario: Option<PathBuf>, tree: Option<String>) -> Outcome<Self> {
        let bytes = files::read(path)?;
        if !bytes.starts_with(b"{\"") && !files::is_recording(path) {
            return Ok(Self::new(Source::File(Local::open(path, scenario, tree)?.into())));
        }
        let (recording, program) =
            Recording::read(&bytes).map_err(|error| Failure::about(path, error))?;
        let title = format!("{} {} in {}", recording.name, recording.key, title_of(path));
        let mut timeline = Box::new(Timeline::new(program));
        recording.frames.into_iter().for_each(|frame| timeline.push(frame));
        Ok(Self::new(Source::Recording { title, timeline }))
    }

    /// Takes in what a game has sent.
    pub fn hear_game(&mut self) {
        if let Source::Game(remote) = &mut self.source {
            remote.hear();
        }
    }

    pub fn answer(&mut self, Request { revision, verb }: Request) -> Answer<Json> {
        if let (Source::File(local), Verb::News { .. }) = (&mut self.source, &verb) {
            local.refresh();
        }
        let is_current = revision == Some(self.revision());
        match (verb, &mut self.source) {
            (Verb::News { after }, _) => Ok(self.news(after.filter(|_| is_current), is_current)),
            (Verb::Why { .. } | Verb::Open { .. }, _) if !is_current => Ok(Json::Null),
            (Verb::Why { tick, item }, source) => {
                Ok(json!(source.timeline_mut().map(|timeline| timeline.why(tick, item))))
            }
            (Verb::Open { item }, source) => {
                source.timeline_mut().ok_or("there is no program yet")?.toggle_open(item)?;
                self.rearrangements += 1;
                Ok(Json::Null)
            }
            (Verb::Act { deed }, Source::Game(remote)) => remote.act(deed).map(|()| Json::Null),
            (Verb::Act { deed }, Source::File(local)) => {
                local.sandbox()?.act(deed).map(|()| Json::Null)
            }
            (Verb::Local(verb), Source::File(local)) => local.answer(verb),
            (Verb::Remote(verb), Source::Game(remote)) => remote.answer(verb),
            (Verb::Editing(verb), source) => {
                let (identities, is_stale) = (&mut self.identities, !is_current);
                match source {
                    Source::File(local) => editing::answer(local, identities, verb, is_stale),
                    _ => {
                        editing::answer_without_files(source.timeline(), identities, verb, is_stale)
                    }
                }
            }
            (Verb::Act { .. } | Verb::Local(_), _) => Err(local::NO_SANDBOX.into()),
            (Verb::Remote(_), _) => Err("no game is attached".into()),
        }
    }

    /// Changes whenever the text or the boxes do, and when the timeline begins anew.
    fn revision(&self) -> u64 {
        self.rearrangements
            + match &self.source {
                Source::File(local) => local.revision,
                Source::Game(remote) => remote.revision,
                Source::Recording { .. } => 0,
            }
    }

    /// The program comes only if the page does not have it.
    fn news(&mut self, after: Option<u64>, is_current: bool) -> Json {
        let timeline = self.source.timeline();
        let frames = Vec::from_iter(timeline.into_iter().flat_map(|it| it.after(after)));
        let mut news = json!({ "revision": self.revision(), "frames": frames });
        if !is_current {
            let program = timeline.map(|timeline| {
                view::program(timeline, &self.identities.of(&timeline.program, &timeline.outline))
            });
            let (title, diagnostics, editing) = match &self.source {
                Source::File(local) => {
                    (local.title(), local.diagnostics(), editing::describe(local))
                }
                Source::Game(remote) => (remote.title(), remote.diagnostics(), Json::Null),
                Source::Recording { title, .. } => (title.clone(), Vec::new(), Json::Null),
            };
            news["version"] = json!({
                "title": title,
                "program": program,
                "diagnostics": diagnostics,
                "editing": editing,
            });
        }
        match &mut self.source {
            Source::File(local) => {
                news["sandbox"] = json!(local.sandbox().ok().map(|it| it.news()))
            }
            Source::Game(remote) => news["game"] = remote.news(),
            Source::Recording { .. } => {}
        }
        news
    }
}

impl Source {
    /// That of the agent that is being watched.
    fn timeline(&self) -> Option<&Timeline> {
        match self {
            Self::File(local) => local.timeline(),
            Self::Game(remote) => remote.timeline.as_ref(),
            Self::Recording { timeline, .. } => Some(timeline),
        }
    }

    fn timeline_mut(&mut self) -> Option<&mut Timeline> {
        match self {
            Self::File(local) => local.timeline_mut(),
            Self::Game(remote) => remote.timeline.as_mut(),
            Self::Recording { timeline, .. } => Some(timeline),
        }
    }
}
