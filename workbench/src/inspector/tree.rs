//! The tree of instances, of which the page asks for a little at a time.

use relayc_runtime::{Child, Instance, Netlist, indexed_name};

use super::protocol::{self, Reply};

const CHILDREN_A_TIME: usize = 200;

pub fn name(child: &Child) -> String {
    indexed_name(&child.name, &child.indices)
}

/// The instance that `names` lead to, or the last that there is on the way.
pub fn nearest<'a>(netlist: &'a Netlist, names: &[String]) -> Instance<'a> {
    let mut instance = netlist.top();
    for wanted in names {
        let mut children = instance.chip.children.iter();
        match children.find(|it| wanted.starts_with(it.name.as_str()) && name(it) == *wanted) {
            Some(child) => instance = instance.child(child),
            None => break,
        }
    }
    instance
}

/// Of the children whose name or chip has `filter` in it, some from the one numbered `from` on.
pub fn branch(netlist: &Netlist, instance: Vec<String>, from: usize, filter: &str) -> Reply {
    let (filter, children) =
        (filter.trim().to_lowercase(), &nearest(netlist, &instance).chip.children);
    let has_it = |text: &str| text.to_lowercase().contains(&filter);
    let fitting = children
        .iter()
        .filter(|it| filter.is_empty() || has_it(&name(it)) || has_it(&it.chip.name));
    let fitting = Vec::from_iter(fitting);
    let children = fitting.iter().skip(from).take(CHILDREN_A_TIME).map(|child| protocol::Child {
        name: name(child),
        chip: child.chip.name.clone(),
        children: child.chip.children.len(),
    });
    Reply::Branch { instance, from, total: fitting.len(), children: children.collect() }
}
