//! Finds the globals that the object file needs: those that other modules may rely on, and all that
//! they name. Linear.

use seldag_base::{BitSet, IndexVec, Lists};
use seldag_ir::{Global, GlobalData, GlobalKind, Linkage, Module};

use super::references::{References, named_by_definition};

/// Whether a definition may go if this module does not use it.
pub(super) fn is_discardable(global: &GlobalData) -> bool {
    use Linkage::{AvailableExternally, Internal, LinkOnce, LinkOnceOdr, Private};
    matches!(global.linkage, Private | Internal | LinkOnce | LinkOnceOdr | AvailableExternally)
        && matches!(global.kind, GlobalKind::Function(_) | GlobalKind::Variable { .. })
        && global.associated.is_none()
}

/// The live globals, and how often each is named by them.
pub(super) struct Liveness {
    pub(super) live: BitSet<Global>,
    pub(super) mentions: IndexVec<Global, u32>,
}

impl Liveness {
    /// `may_inline` counts what `available_externally` definitions name, which are never emitted.
    pub(super) fn new(
        module: &Module,
        code: &IndexVec<Global, References>,
        may_inline: bool,
    ) -> Self {
        let members =
            module.globals.enumerate().filter_map(|(global, data)| Some((data.comdat?, global)));
        let members = Lists::group(module.comdats.len(), &members.collect::<Vec<_>>());
        let mut groups = BitSet::new(module.comdats.len());
        let mut live = BitSet::new(module.globals.len());
        let mut mentions = IndexVec::filled(0, module.globals.len());
        let mut pending: Vec<Global> =
            module.globals.indices().filter(|&it| !is_discardable(&module.globals[it])).collect();
        while let Some(global) = pending.pop() {
            let data = &module.globals[global];
            if !live.insert(global) || (data.linkage == Linkage::AvailableExternally && !may_inline)
            {
                continue;
            }
            // The linker may choose this module's group for everyone, so it must be whole.
            if let Some(comdat) = data.comdat
                && groups.insert(comdat)
            {
                pending.extend(&members[comdat]);
            }
            for &named in named_by_definition(module, global).iter().chain(&code[global].globals) {
                mentions[named] += 1;
                pending.push(named);
            }
        }
        Self { live, mentions }
    }
}
