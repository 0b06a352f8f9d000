//! Links each tree of an asset once, and again when the asset changes.

use std::collections::HashMap;
use std::sync::Arc;

use bevy_asset::{AssetId, Assets};
use bevy_ecs::resource::Resource;
use bt_vm::{Bytecode, Error, LinkOptions, Program, Reload};

use crate::BehaviorTree;
use crate::behavior::Origin;

pub(crate) type Link<L> = fn(&Bytecode, LinkOptions<'_>) -> Result<Program<L>, Error>;
type Key = (AssetId<BehaviorTree>, Option<Arc<str>>);

#[derive(Resource)]
pub(crate) struct Programs<L: Send + Sync + 'static> {
    link: Link<L>,
    /// `None` for a tree that does not link, so that its error is told once.
    linked: HashMap<Key, Option<Program<L>>>,
}

impl<L: Send + Sync + 'static> Programs<L> {
    pub fn new(link: Link<L>) -> Self {
        Self { link, linked: HashMap::new() }
    }

    pub fn get(&mut self, origin: &Origin, assets: &Assets<BehaviorTree>) -> Option<&Program<L>> {
        let asset = assets.get(&origin.asset)?;
        let entry = self.linked.entry((origin.asset.id(), origin.tree.clone()));
        entry.or_insert_with_key(|(_, tree)| link(self.link, asset, tree)).as_ref()
    }

    /// Gives a reload for each tree that still links. The others go on as they were.
    pub fn relink(&mut self, id: AssetId<BehaviorTree>, asset: &BehaviorTree) -> Vec<Reload<L>> {
        let of_asset = self.linked.iter_mut().filter(|((other, _), _)| *other == id);
        let reloads = of_asset.filter_map(|((_, tree), program)| {
            let new = link(self.link, asset, tree)?;
            Some(Reload::new(&program.replace(new.clone())?, &new))
        });
        reloads.collect()
    }

    pub fn forget(&mut self, id: AssetId<BehaviorTree>) {
        self.linked.retain(|(other, _), _| *other != id);
    }
}

fn link<L>(link: Link<L>, asset: &BehaviorTree, tree: &Option<Arc<str>>) -> Option<Program<L>> {
    let options = tree.as_deref().map_or(LinkOptions::new(), |tree| LinkOptions::new().tree(tree));
    link(asset.bytecode(), options)
        .inspect_err(|error| log::error!("a behavior tree does not link: {error}"))
        .ok()
}
