//! The records of variables, functions, aliases and comdats.

use seldag_base::Diagnostic;

use super::constant::{ConstantForm, DecodedConstant};
use super::constant_scope::ConstantScope;
use super::error::{Result, malformed};
use super::operators::alignment;
use super::outline::ModuleOutline;
use super::record::RecordOperands;
use super::tables::{BitcodeTables, BodyBits};
use crate::code::attributes::Convention;
use crate::code::instruction::Kind;
use crate::code::intrinsic_name::IntrinsicName;
use crate::code::values::Value;
use crate::ids::Comdat;
use crate::module::data::Module;
use crate::module::global::{BodySource, Function, GlobalData, GlobalKind};
use crate::module::linkage::{
    CodeModel, ComdatData, ComdatSelection, Linkage, SanitizerMark, TlsModel, UnnamedAddress,
    Visibility,
};
use crate::support::globals::NO_GARBAGE_COLLECTION;
use crate::types::ty::Type;

const SECTION: u64 = 5;
const VARIABLE: u64 = 7;
const FUNCTION: u64 = 8;
const COMDAT: u64 = 12;
const ALIAS: u64 = 14;
const IFUNC: u64 = 18;

const VISIBILITIES: [Visibility; 3] =
    [Visibility::Default, Visibility::Hidden, Visibility::Protected];
const UNNAMED: [Option<UnnamedAddress>; 3] =
    [None, Some(UnnamedAddress::Everywhere), Some(UnnamedAddress::InModule)];
const TLS_MODELS: [Option<TlsModel>; 5] = {
    use TlsModel::*;
    [None, Some(GeneralDynamic), Some(LocalDynamic), Some(InitialExec), Some(LocalExec)]
};

const CODE_MODELS: [Option<CodeModel>; 6] = {
    use CodeModel::*;
    [None, Some(Tiny), Some(Small), Some(Kernel), Some(Medium), Some(Large)]
};
/// From the lowest bit.
const SANITIZER_MARKS: [SanitizerMark; 4] = {
    use SanitizerMark::*;
    [NoAddress, NoHardwareAddress, MemoryTag, DynamicInitializer]
};

/// The constants that a global refers to, each zero or one more than its number: an initializer or
/// a target, or else a function's prefix, prologue and personality.
pub(super) type References = [u64; 3];

/// Where among its operands a kind of record has what all globals have.
struct CommonPositions {
    linkage: usize,
    visibility: usize,
    dso_local: usize,
    partition: usize,
}

/// Where a variable or a function says how it is placed.
struct SectionPositions {
    align: usize,
    section: usize,
    comdat: usize,
}

/// The operands of one global. Writers leave out the later ones when they are all zero.
struct GlobalRecord<'a> {
    operands: &'a [u64],
    sections: &'a [Box<[u8]>],
    strings: &'a [u8],
    comdat_count: usize,
}

impl GlobalRecord<'_> {
    fn get(&self, position: usize) -> u64 {
        self.operands.get(position).copied().unwrap_or(0)
    }

    fn at(&self, position: usize) -> RecordOperands<'_> {
        RecordOperands(
            self.operands.get(position..).filter(|rest| !rest.is_empty()).unwrap_or(&[0]),
        )
    }

    /// What every kind of global has.
    fn global(&self, value_type: Type, positions: CommonPositions) -> Result<GlobalData> {
        let CommonPositions { linkage, visibility, dso_local, partition } = positions;
        let linkage = decode_linkage(self.get(linkage))?;
        let visibility = if linkage.is_local() {
            Visibility::Default
        } else {
            self.at(visibility).pick(&VISIBILITIES)?
        };
        let partition = match self.get(partition + 1) {
            0 => None,
            _ => Some(name(self.strings, &mut self.at(partition))?.into()),
        };
        Ok(GlobalData {
            value_type,
            partition,
            ..GlobalData::new(linkage, visibility, self.get(dso_local) == 1)
        })
    }

    /// Sets what only variables and functions have, given where each is.
    fn place(&self, global: &mut GlobalData, positions: SectionPositions) -> Result<()> {
        let SectionPositions { align, section, comdat } = positions;
        let entry = |position, count| match self.get(position) as usize {
            number if number <= count => Ok(number.checked_sub(1)),
            _ => Err(malformed("a section or a comdat is not defined")),
        };
        global.align = alignment(self.get(align))?;
        global.section = entry(section, self.sections.len())?.map(|at| self.sections[at].clone());
        global.comdat = entry(comdat, self.comdat_count)?.map(Comdat::new);
        Ok(())
    }
}

/// Zig still writes the lower numbers of the weak kinds.
fn decode_linkage(number: u64) -> Result<Linkage> {
    Ok(match number {
        0 => Linkage::External,
        1 | 16 => Linkage::Weak,
        2 => Linkage::Appending,
        3 => Linkage::Internal,
        4 | 18 => Linkage::LinkOnce,
        7 => Linkage::ExternWeak,
        8 => Linkage::Common,
        9 => Linkage::Private,
        10 | 17 => Linkage::WeakOdr,
        11 | 19 => Linkage::LinkOnceOdr,
        12 => Linkage::AvailableExternally,
        _ => return Err(malformed("a linkage is unknown")),
    })
}

fn name<'a>(strings: &'a [u8], operands: &mut RecordOperands) -> Result<&'a [u8]> {
    let offset = operands.next()? as usize;
    let size = operands.next()? as usize;
    let name = strings.get(offset..offset.saturating_add(size)).filter(|name| !name.contains(&0));
    name.ok_or_else(|| malformed("a name is outside the string table, or holds a zero byte"))
}

/// Where a defined function will record its block.
pub(super) fn body_bits(global: &mut GlobalData) -> Option<&mut BodyBits> {
    match &mut global.kind {
        GlobalKind::Function(Function { source: Some(BodySource::Bitcode(body)), .. }) => {
            Some(body)
        }
        _ => None,
    }
}

impl BitcodeTables {
    pub(super) fn read_globals(
        &mut self,
        outline: &ModuleOutline,
        strings: &[u8],
        module: &mut Module,
    ) -> Result<Vec<References>> {
        for mut operands in outline.records(COMDAT) {
            use ComdatSelection::*;
            let name = name(strings, &mut operands)?.into();
            let selection =
                operands.pick(&[Any, Any, ExactMatch, Largest, NoDeduplicate, SameSize])?;
            module.comdats.push(ComdatData { name, selection });
        }
        let sections: Vec<_> = outline.records(SECTION).map(|name| name.bytes().into()).collect();
        // Values are numbered in the order of the records, and globals in the order that text lists
        // them.
        let rank = |code| [VARIABLE, ALIAS, IFUNC, FUNCTION].iter().position(|&kind| kind == code);
        let mut records: Vec<_> = outline
            .records
            .iter()
            .filter(|record| rank(record.code()).is_some())
            .zip(0..)
            .collect();
        records.sort_by_key(|(record, _)| rank(record.code()));
        self.constants.resize(
            records.len(),
            DecodedConstant { ty: Type::PTR, form: ConstantForm::Leaf(Kind::Poison) },
        );
        let mut all_references = Vec::with_capacity(records.len());
        for (record, number) in records {
            let code = record.code();
            let mut operands = record.operands();
            let name = name(strings, &mut operands)?;
            let blame = |error: Diagnostic| {
                Diagnostic::new(format!("`@{}`: {}", name.escape_ascii(), error.message()))
            };
            let record = GlobalRecord {
                operands: operands.0,
                sections: &sections,
                strings,
                comdat_count: module.comdats.len(),
            };
            let (data, references) = match code {
                VARIABLE => self.variable(&record),
                FUNCTION => self.function(&record, module),
                _ => self.alias(&record, code),
            }
            .map_err(blame)?;
            let ty = Type::pointer(data.address_space);
            let global = module.globals.push(GlobalData { name: name.into(), ..data });
            if !name.is_empty() && self.names.insert(name.into(), global).is_some() {
                return Err(blame(malformed("it is defined twice")));
            }
            self.constants[number] =
                DecodedConstant { ty, form: ConstantForm::Leaf(Kind::Global(global)) };
            self.intrinsics.push(IntrinsicName::resolve(name).filter(|_| code == FUNCTION));
            all_references.push(references);
        }
        Ok(all_references)
    }

    fn variable(&self, record: &GlobalRecord) -> Result<(GlobalData, References)> {
        const TYPE: usize = 0;
        const CONSTANT_AND_SPACE: usize = 1;
        const INITIALIZER: usize = 2;
        const THREAD_LOCAL: usize = 7;
        const UNNAMED_ADDRESS: usize = 8;
        const EXTERNALLY_INITIALIZED: usize = 9;
        const ATTRIBUTES: usize = 12;
        const SANITIZER: usize = 16;
        const CODE_MODEL: usize = 17;

        let positions = CommonPositions { linkage: 3, visibility: 6, dso_local: 13, partition: 14 };
        let mut global = record.global(self.types.get(record.get(TYPE))?, positions)?;
        record.place(&mut global, SectionPositions { align: 4, section: 5, comdat: 11 })?;
        let is_constant = record.get(CONSTANT_AND_SPACE) & 1 == 1;
        global.kind = GlobalKind::Variable { initializer: None, is_constant };
        global.address_space = (record.get(CONSTANT_AND_SPACE) >> 2) as u32;
        global.thread_local = record.at(THREAD_LOCAL).pick(&TLS_MODELS)?;
        global.unnamed_address = record.at(UNNAMED_ADDRESS).pick(&UNNAMED)?;
        global.is_externally_initialized = record.get(EXTERNALLY_INITIALIZED) != 0;
        global.strings =
            self.next_attributes(&mut record.at(ATTRIBUTES))?.function.shared_strings();
        for (bit, mark) in SANITIZER_MARKS.into_iter().enumerate() {
            if record.get(SANITIZER) >> bit & 1 == 1 {
                global.sanitizer_marks.push(mark);
            }
        }
        global.code_model = record.at(CODE_MODEL).pick(&CODE_MODELS)?;
        Ok((global, [record.get(INITIALIZER), 0, 0]))
    }

    fn function(&self, record: &GlobalRecord, module: &Module) -> Result<(GlobalData, References)> {
        const TYPE: usize = 0;
        const CONVENTION: usize = 1;
        const IS_DECLARATION: usize = 2;
        const ATTRIBUTES: usize = 4;
        const GARBAGE_COLLECTOR: usize = 8;
        const UNNAMED_ADDRESS: usize = 9;
        const PROLOGUE: usize = 10;
        const PREFIX: usize = 13;
        const PERSONALITY: usize = 14;
        const ADDRESS_SPACE: usize = 16;

        let positions = CommonPositions { linkage: 3, visibility: 7, dso_local: 15, partition: 17 };
        let mut global =
            record.global(self.types.next_signature(&mut record.at(TYPE))?, positions)?;
        record.place(&mut global, SectionPositions { align: 5, section: 6, comdat: 12 })?;
        if record.get(GARBAGE_COLLECTOR) != 0 {
            return Err(Diagnostic::new(NO_GARBAGE_COLLECTION));
        }
        global.unnamed_address = record.at(UNNAMED_ADDRESS).pick(&UNNAMED)?;
        global.address_space = record.get(ADDRESS_SPACE) as u32;
        let attributes = self.next_attributes(&mut record.at(ATTRIBUTES))?;
        let (result, parameters) =
            attributes.spread(module.types.signature(global.value_type).parameters.len());
        // `skim_functions` fills in where the body is.
        let source = match record.get(IS_DECLARATION) {
            0 => Some(BodySource::Bitcode(BodyBits { position: 0, length: 0 })),
            _ => None,
        };
        global.kind = GlobalKind::Function(Function {
            convention: Convention(record.get(CONVENTION) as u16),
            attributes: attributes.function.clone(),
            result,
            parameters,
            source,
            ..Function::default()
        });
        Ok((global, [record.get(PREFIX), record.get(PROLOGUE), record.get(PERSONALITY)]))
    }

    fn alias(&self, record: &GlobalRecord, code: u64) -> Result<(GlobalData, References)> {
        const TYPE: usize = 0;
        const ADDRESS_SPACE: usize = 1;
        const TARGET: usize = 2;
        const THREAD_LOCAL: usize = 6;
        const UNNAMED_ADDRESS: usize = 7;

        let (dso_local, partition) = if code == ALIAS { (8, 9) } else { (5, 6) };
        let positions = CommonPositions { linkage: 3, visibility: 4, dso_local, partition };
        let mut global = record.global(self.types.get(record.get(TYPE))?, positions)?;
        global.address_space = record.get(ADDRESS_SPACE) as u32;
        // `resolve_references` replaces it.
        let unresolved = Value::new(0);
        if code == ALIAS {
            global.kind = GlobalKind::Alias { aliasee: unresolved };
            global.thread_local = record.at(THREAD_LOCAL).pick(&TLS_MODELS)?;
            global.unnamed_address = record.at(UNNAMED_ADDRESS).pick(&UNNAMED)?;
        } else {
            global.kind = GlobalKind::IFunc { resolver: unresolved };
        }
        Ok((global, [record.get(TARGET).saturating_add(1), 0, 0]))
    }

    /// Gives the globals their constants, now that those are read.
    pub(super) fn resolve_references(
        &self,
        references: &[References],
        input_length: usize,
        module: &mut Module,
    ) -> Result<()> {
        let mut scope = ConstantScope::new(self, &module.types, input_length, 0, &[]);
        for (global, references) in module.globals.iter_mut().zip(references) {
            let mut values = [None; 3];
            for (value, reference) in values.iter_mut().zip(references) {
                if let Some(number) = reference.checked_sub(1) {
                    *value = Some(scope.make(&mut module.constants, number)?);
                }
            }
            match (&mut global.kind, values[0]) {
                (GlobalKind::Function(function), _) => {
                    [function.prefix, function.prologue, function.personality] = values
                }
                (GlobalKind::Variable { initializer, .. }, Some(value)) => {
                    scope.check_type(module.constants.ty(value), global.value_type)?;
                    *initializer = Some(value);
                }
                (
                    GlobalKind::Alias { aliasee: target } | GlobalKind::IFunc { resolver: target },
                    Some(value),
                ) => *target = value,
                (_, None) => {}
            }
        }
        Ok(())
    }
}
