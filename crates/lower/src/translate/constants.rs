//! Constants and the addresses of globals. They are made afresh in each block that uses them.

use seldag_base::WideInt;
use seldag_dag::{FloatFormat, RelocationModel, Value, ValueType, Values};
use seldag_ir::{self as ir, Kind, TlsModel};
use seldag_object::{GlobalSymbol, Modifier, Symbol};

use crate::small_data::is_small_data;
use crate::translate::translator::Translator;

impl Translator<'_> {
    pub(super) fn constant(&self, constant: ir::Value) -> Value {
        let b = self.b;
        let ty = self.value_type(self.body.ty(constant));
        match self.body.kind(constant) {
            Kind::Int(bits) | Kind::Float(bits) => b.constant(ty, bits as i64),
            // The IR lists the leading double first, and so does memory.
            Kind::Wide(bytes) if ty.float_format() == Some(FloatFormat::DoubleDouble) => {
                let (leading, correction) = self.body.bytes(bytes).split_at(8);
                let bytes = b.in_memory_order([leading, correction]).concat();
                b.wide_constant(ty, &WideInt::from_le_bytes(128, &bytes))
            }
            Kind::Wide(bytes) => {
                b.wide_constant(ty, &WideInt::from_le_bytes(ty.bits(), self.body.bytes(bytes)))
            }
            Kind::Zero => b.constant(ty, 0),
            // An expansion may read its operand twice, and `urem undef, 7` must still be below
            // seven.
            Kind::Undef if !ty.is_vector() => b.constant(ty, 0),
            Kind::Undef | Kind::Poison => b.undef(ty),
            Kind::Global(global) => self.global_address(global),
            Kind::BlockAddress { function, number } => b.local_address(Symbol::BlockAddress {
                function: GlobalSymbol::new(function.index()),
                block: number,
            }),
            Kind::Splat => b.splat(ty, self.value(self.body.operand(constant, 0))),
            _ => self.compute(constant),
        }
    }

    pub(super) fn global_address(&self, global: ir::Global) -> Value {
        self.b.global_address(symbol(global), self.modifier(global))
    }

    pub(super) fn constant_aggregate(&self, constant: ir::Value) -> Values {
        let types = || self.field_types(self.body.ty(constant)).into_iter().map(|field| field.ty);
        match self.body.kind(constant) {
            Kind::Aggregate => {
                let members = self.body.operands(constant);
                members.iter().flat_map(|&member| self.fields(member)).collect()
            }
            Kind::Data(bytes) => {
                let element = |(index, ty): (usize, ValueType)| {
                    let size = ty.bytes() as usize;
                    let bytes = &self.body.bytes(bytes)[index * size..][..size];
                    self.b.wide_constant(ty, &WideInt::from_le_bytes(ty.bits(), bytes))
                };
                types().enumerate().map(element).collect()
            }
            Kind::Zero => types().map(|ty| self.b.constant(ty, 0)).collect(),
            _ => types().map(|ty| self.b.undef(ty)).collect(),
        }
    }

    /// How code finds a global: the cheapest way that its linkage and the relocation model allow.
    fn modifier(&self, global: ir::Global) -> Modifier {
        let data = &self.module.globals[global];
        // An undefined weak symbol is null, which no distance from the program counter can express.
        let is_near = data.is_dso_local && data.linkage != ir::Linkage::ExternWeak;
        if let Some(model) = data.thread_local {
            self.thread_local_modifier(data, model)
        } else if is_small_data(self.options.small_data, self.module, data) {
            Modifier::GpRelative
        } else if self.b.relocation == RelocationModel::Static {
            Modifier::None
        } else if is_near {
            Modifier::PcRelative
        } else {
            Modifier::Got
        }
    }

    /// The model that a variable asks for, or a cheaper one that is sure to work.
    fn thread_local_modifier(&self, data: &ir::GlobalData, asked: TlsModel) -> Modifier {
        let is_static = self.b.relocation == RelocationModel::Static;
        let is_executable =
            is_static || self.module.flag("PIE Level").is_some_and(|level| level > 0);
        let is_own = data.is_dso_local || (is_static && !data.is_declaration());
        let allowed = if !is_executable && is_own {
            TlsModel::LocalDynamic
        } else if !is_executable {
            TlsModel::GeneralDynamic
        } else if is_own {
            TlsModel::LocalExec
        } else {
            TlsModel::InitialExec
        };
        match asked.max(allowed) {
            TlsModel::LocalExec => Modifier::ThreadOffset,
            TlsModel::InitialExec if is_static => Modifier::InitialExec,
            TlsModel::InitialExec => Modifier::InitialExecGot,
            TlsModel::LocalDynamic if self.b.target.has_local_dynamic_tls() => {
                Modifier::LocalDynamicGot
            }
            TlsModel::LocalDynamic | TlsModel::GeneralDynamic => Modifier::GeneralDynamicGot,
        }
    }
}

pub(super) fn symbol(global: ir::Global) -> Symbol {
    Symbol::Global(GlobalSymbol::new(global.index()))
}
