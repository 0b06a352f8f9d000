//! What is being looked at, and who answers each request of the page.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use bt_debug::internal::Recording;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::breakpoints::Breakpoints;
use super::identity::Identities;
use super::local::{Local, title_of};
use super::remote::Remote;
use super::sandbox::Deed;
use super::timeline::Timeline;
use super::{Answer, editing, local, remote, view};
use crate::failure::{Failure, Outcome};
use crate::files;

const NO_PROGRAM: &str = "there is no program yet";

pub struct Session {
    source: Source,
    identities: Identities,
    breakpoints: Breakpoints,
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
    /// What is new since one tick. The other is the one that is shown, which must not be forgotten.
    News {
        after: Option<u64>,
        shown: Option<u64>,
    },
    /// The state of each box at a tick, and the reasons for one or for all.
    Why {
        tick: u64,
        item: Option<usize>,
    },
    /// Shows or hides the inside of a call of the standard library.
    Open {
        item: usize,
    },
    /// Shows the agent that is in a slot at this tick.
    Enter {
        slot: String,
        tick: u64,
    },
    /// Goes back to the agent that is this many slots down.
    Leave {
        depth: usize,
    },
    /// Sets or clears the breakpoint of a box or a variable.
    Break {
        key: String,
        on: bool,
    },
    /// The first of these ticks at which a breakpoint stops the page.
    Stop {
        after: Option<u64>,
        until: u64,
    },
    /// Gives the profile. `switch` starts a new one, or stops it.
    Profile {
        switch: Option<bool>,
    },
    /// The programs that can be put in a slot by hand.
    Attachable,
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
        Self {
            source,
            identities: Identities::default(),
            breakpoints: Breakpoints::default(),
            rearrangements: 0,
        }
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
        let recording = Recording::read(&bytes).map_err(|error| Failure::about(path, error))?;
        let title = format!("{} {} in {}", recording.name, recording.key, title_of(path));
        let mut timeline = Box::new(Timeline::new(recording.tree.link()?));
        timeline.meet(&recording.guests)?;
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
            (Verb::News { after, shown }, source) => {
                source.timeline_mut().into_iter().for_each(|timeline| timeline.reel.pinned = shown);
                Ok(self.news(after.filter(|_| is_current), is_current))
            }
            (Verb::Why { .. } | Verb::Open { .. } | Verb::Stop { .. }, _) if !is_current => {
                Ok(Json::Null)
            }
            (Verb::Why { tick, item }, source) => {
                Ok(json!(source.timeline_mut().and_then(|timeline| timeline.explain(tick, item))))
            }
            (Verb::Open { item }, _) => self.rearrange(|it| it.shown_mut().toggle_open(item)),
            (Verb::Enter { slot, tick }, _) => self.rearrange(|it| it.enter(slot, tick)),
            (Verb::Leave { depth }, _) => self.rearrange(|timeline| {
                timeline.leave(depth);
                Ok(())
            }),
            (Verb::Break { key, on }, source) => {
                self.breakpoints.set(source.timeline().ok_or(NO_PROGRAM)?.shown(), key, on);
                Ok(Json::Null)
            }
            (Verb::Stop { after, until }, source) => {
                let timeline = source.timeline().ok_or(NO_PROGRAM)?;
                Ok(json!(self.breakpoints.first_stop(timeline, &mut self.identities, after, until)))
            }
            (Verb::Profile { switch }, Source::File(local)) => {
                let sandbox = local.sandbox()?;
                sandbox.profile(switch)?;
                Ok(sandbox.profiling.view(Some(sandbox.timeline().shown())))
            }
            (Verb::Profile { switch }, Source::Game(remote)) => {
                remote.profile(switch)?;
                Ok(remote.profiling.view(remote.timeline.as_ref().map(Timeline::shown)))
            }
            (Verb::Attachable, Source::File(local)) => Ok(json!(local.sandbox()?.attachable())),
            (Verb::Act { deed }, Source::Game(remote)) => remote.act(deed).map(|()| Json::Null),
            (Verb::Act { deed }, Source::File(local)) => {
                local.sandbox()?.act(deed).map(|()| Json::Null)
            }
            (Verb::Local(verb), Source::File(local)) => local.answer(verb),
            (Verb::Remote(verb), Source::Game(remote)) => remote.answer(verb),
            (Verb::Editing(verb), Source::File(local))
                if !local.timeline().is_some_and(Timeline::is_in_slot) =>
            {
                editing::answer(local, &mut self.identities, verb, !is_current)
            }
            (Verb::Editing(verb), source) => editing::answer_without_files(
                source.timeline().map(Timeline::shown),
                verb,
                !is_current,
            ),
            (Verb::Act { .. } | Verb::Local(_) | Verb::Attachable | Verb::Profile { .. }, _) => {
                Err(local::NO_SANDBOX.into())
            }
            (Verb::Remote(_), _) => Err("no game is attached".into()),
        }
    }

    fn rearrange(&mut self, change: impl FnOnce(&mut Timeline) -> Answer) -> Answer<Json> {
        change(self.source.timeline_mut().ok_or(NO_PROGRAM)?)?;
        self.rearrangements += 1;
        Ok(Json::Null)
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
        if let Some(timeline) = timeline.filter(|_| !is_current) {
            self.breakpoints.follow(timeline.shown());
        }
        let frames = timeline.into_iter().flat_map(|timeline| {
            timeline.reel.after(after).map(|frame| view::frame(timeline, frame))
        });
        let mut news = json!({
            "revision": self.revision(),
            "frames": Json::from_iter(frames),
            "kept": timeline.map(|timeline| timeline.reel.kept()).unwrap_or_default(),
            "breakpoints": timeline.map(|timeline| self.breakpoints.of(timeline.shown())),
            "hasBreakpoints": !self.breakpoints.is_empty(),
        });
        if !is_current {
            let program = timeline.map(Timeline::shown).map(|shown| {
                view::program(shown, &self.identities.of(&shown.program, &shown.outline))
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
                // The agent in a slot can only be looked at.
                "editing": timeline.is_none_or(|it| !it.is_in_slot()).then_some(editing),
                "timeline": timeline.map(|timeline| timeline.serial),
                "slots": timeline.map(Timeline::slots).unwrap_or_default(),
            });
        }
        match &mut self.source {
            Source::File(local) => {
                let misfit = local.misfit();
                news["sandbox"] = json!(local.sandbox().ok().map(|it| it.news(misfit)))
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
