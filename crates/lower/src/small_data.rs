//! Which variables lie near the global pointer, where one instruction can reach them.

use seldag_ir::{GlobalData, GlobalKind, Linkage, Module, TypeKind};

/// The choice of the variables that are addressed from the global pointer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SmallData {
    /// The size of the largest such variable; zero for none.
    pub max_bytes: u32,
}

impl SmallData {
    /// Whether `global` is one of them. Every module must judge a variable alike, so only what its
    /// declaration shows may count.
    pub fn contains(self, module: &Module, global: &GlobalData) -> bool {
        let ty = global.value_type;
        self.max_bytes > 0
            && matches!(global.kind, GlobalKind::Variable { is_constant: false, .. })
            && global.thread_local.is_none()
            && global.section.is_none()
            && global.strings.is_none()
            && !matches!(
                global.linkage,
                Linkage::Common | Linkage::ExternWeak | Linkage::Internal | Linkage::Private
            )
            && ty.kind() != TypeKind::Array
            && module.types.is_sized(ty)
            && (1..=self.max_bytes.into()).contains(&module.types.size(ty))
    }
}
