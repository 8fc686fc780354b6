//! Defines a module's variables, functions and aliases in an object file.
//!
//! Variables come first, then functions in the order of the input, and last whatever refers to
//! another definition's place: associated variables and aliases.

use seldag_base::{Align, BitSet, Diagnostic};
use seldag_ir::{Global, GlobalData, GlobalKind, Linkage, Module, Value};
use seldag_object::{
    Annex, Chunk, Data, DataPlace, Module as ObjectModule, Placement, Section, SectionKind,
    SymbolTable, Target as ObjectFormat,
};

use super::context::{Context, LayoutOptions, Outcome};
use super::sections::{self, SectionClass, SectionRequest};
use super::symbols::{blame, can_be_common, symbol};
use super::{initializers, notes, numbers, patchable};

/// As in llc, a variable larger than this that states no alignment gets this one.
const LARGE_ALIGN: Align = Align::of(16);

/// An object file that is being filled with a module's definitions.
pub struct ModuleDefinitions<'a> {
    context: Context<'a>,
    module: &'a Module,
    object: ObjectModule<'a>,
    /// What `llvm.used` keeps from the linker's garbage collection.
    retained: BitSet<Global>,
    /// The functions and variables that have a section so far.
    placed: BitSet<Global>,
}

impl<'a> ModuleDefinitions<'a> {
    /// Starts an object that defines nothing yet.
    pub fn new(
        module: &'a Module,
        symbols: &'a SymbolTable,
        options: LayoutOptions,
        format: ObjectFormat,
    ) -> Result<Self, Diagnostic> {
        let context = Context { module, symbols, options };
        let mut object = ObjectModule::new(format, symbols);
        object.linker = options.linker;
        let base_name = |path: &[u8]| path.rsplit(|&byte| byte == b'/').next().map(Box::from);
        object.file_name = module.source_filename.as_deref().and_then(base_name);
        let retained = retained_globals(module);
        Ok(Self { context, module, object, retained, placed: BitSet::new(module.globals.len()) })
    }

    /// Adds what `module asm` assembled to.
    pub fn define_assembly(&mut self, chunk: Chunk) {
        self.object.define_assembly(SectionClass::Code.usual_section(), chunk);
    }

    /// Defines the variables, but for those that are associated with another global. They wait for
    /// [`finish`](Self::finish), when that global has a section.
    pub fn define_variables(&mut self) -> Result<(), Diagnostic> {
        for (global, data) in self.module.globals.enumerate() {
            if data.associated.is_none() {
                self.define_if_variable(global)?;
            }
        }
        Ok(())
    }

    /// Defines each after the global that it is associated with.
    fn define_associated_variables(&mut self) -> Result<(), Diagnostic> {
        let module = self.module;
        let mut seen = BitSet::new(module.globals.len());
        let mut chain = Vec::new();
        for mut global in module.globals.indices() {
            while let Some(partner) = module.globals[global].associated
                && seen.insert(global)
            {
                chain.push(global);
                global = behind_aliases(module, partner);
            }
            while let Some(global) = chain.pop() {
                self.define_if_variable(global)?;
            }
        }
        Ok(())
    }

    fn define_if_variable(&mut self, global: Global) -> Result<(), Diagnostic> {
        let data = &self.module.globals[global];
        let GlobalKind::Variable { initializer: Some(initializer), is_constant } = data.kind else {
            return Ok(());
        };
        let defined = match &*data.name {
            b"llvm.global_ctors" => {
                self.define_constructors(initializer, SectionClass::Constructors)
            }
            b"llvm.global_dtors" => {
                self.define_constructors(initializer, SectionClass::Destructors)
            }
            b"llvm.used" | b"llvm.compiler.used" => Ok(()),
            _ if data.is_declaration() || data.section.as_deref() == Some(b"llvm.metadata") => {
                Ok(())
            }
            _ if data.linkage == Linkage::Appending => Err("ELF has no `appending` linkage".into()),
            _ => self.define_variable(global, initializer, is_constant),
        };
        defined.map_err(|problem| blame(self.module, global, &problem))
    }

    fn define_variable(
        &mut self,
        global: Global,
        initializer: Value,
        is_constant: bool,
    ) -> Outcome<()> {
        let variable = &self.module.globals[global];
        let types = &self.module.types;
        let ty = variable.value_type;
        let size = types.size(variable.value_type);
        let address_bits = types.layout().pointer(variable.address_space).bits;
        if size >> address_bits.min(63) != 0 {
            return Err(format!("`{}` is larger than the address space", types.display(ty)));
        }
        let align = variable_align(self.module, variable);
        if variable.linkage == Linkage::Common && can_be_common(variable) {
            self.object.define_common(symbol(global), size.max(1), align);
            return Ok(());
        }
        let data = initializers::lay_out(self.module, initializer)?;
        let class = SectionClass::of_variable(
            &self.context,
            variable,
            is_constant,
            initializer,
            &data,
            align,
        );
        let section = self.place(global, class, self.context.options.data_sections)?;
        if section.kind == SectionKind::Zeros && !data.is_zero() {
            return Err("its section can hold only zeros".into());
        }
        let placement = Placement { section: self.object.section(section), align };
        self.object.define_data(Some(symbol(global)), placement, data);
        Ok(())
    }

    /// Chooses the section of a function or a variable.
    fn place(
        &mut self,
        global: Global,
        class: SectionClass,
        is_separate: bool,
    ) -> Outcome<Section> {
        let data = &self.module.globals[global];
        let name = data.section.as_deref().or_else(|| class.name_from_pragma(data));
        let partner = data.associated.map(|partner| behind_aliases(self.module, partner));
        let linked_to = partner.filter(|&partner| self.placed.contains(partner));
        self.placed.insert(global);
        let is_retained = self.retained.contains(global);
        let request =
            SectionRequest { class, name, owner: global, is_separate, is_retained, linked_to };
        request.section(&self.context)
    }

    /// Each entry of `list` is a priority, a function, and optionally a global without which it is
    /// dropped.
    fn define_constructors(&mut self, list: Value, class: SectionClass) -> Outcome<()> {
        let module = self.module;
        let constants = &self.module.constants;
        let mut entries = constants.operands(list).to_vec();
        if self.context.options.uses_ctors {
            // `.ctors` runs backwards and `.dtors` forwards, each the opposite of its successor.
            entries.reverse();
        }
        for entry in entries {
            let &[priority, function, ref key @ ..] = constants.operands(entry) else { continue };
            let priority = constants.as_u64(priority).ok_or("a priority must be a number")?;
            let key = key.first().and_then(|&key| numbers::base(module, key)).map(|(key, _)| key);
            let data = initializers::lay_out(module, function)?;
            if data.is_zero() || key.is_some_and(|key| module.globals[key].is_declaration()) {
                continue;
            }
            let mut section = class.constructor_section(priority, self.context.options.uses_ctors);
            if let Some(key) = key {
                section.group = sections::group(module, key)?;
            }
            let align = module.types.align(constants.ty(function));
            let placement = Placement { section: self.object.section(section), align };
            self.object.define_data(None, placement, data);
        }
        Ok(())
    }

    /// Places the code of `function` and its tables in their sections.
    pub fn define_function(
        &mut self,
        function: Global,
        mut chunk: Chunk,
        mut annexes: Vec<Annex>,
    ) -> Result<(), Diagnostic> {
        let module = self.module;
        let is_separate = self.context.options.function_sections;
        let fail = |problem: String| blame(module, function, &problem);
        let section = self.place(function, SectionClass::Code, is_separate).map_err(fail)?;
        let align = module.globals[function].align.unwrap_or(Align::BYTE);
        let placement = Placement { section: self.object.section(section), align };
        mark_small_constants(module, &mut chunk);
        let tables = self.own_section(function, &chunk, DataPlace::Constants).map_err(fail)?;
        let mut exceptions = None;
        if chunk.data.iter().any(|local| local.place == DataPlace::ExceptionTable) {
            let section = self.own_section(function, &chunk, DataPlace::ExceptionTable);
            exceptions = Some(section.map_err(fail)?);
        }
        let placement = self.define_prefix_data(function, &chunk, placement).map_err(fail)?;
        let placement = patchable::define_prefix(&mut self.object, &chunk, placement);
        if let Some(site) = &chunk.patch_site {
            annexes.push(patchable::record(module.function(function), site, &self.object.target));
        }
        let own_section = |place| match (place, &exceptions) {
            (DataPlace::ExceptionTable, Some(exceptions)) => exceptions.clone(),
            (DataPlace::SmallConstants(size), _) => {
                SectionClass::NearConstants(size).usual_section()
            }
            _ => tables.clone(),
        };
        self.object.define_function(symbol(function), placement, chunk, own_section);
        for annex in annexes {
            self.object.define_annex(symbol(function), placement.section, annex);
        }
        Ok(())
    }

    /// The section for the constants and jump tables of a function, or for its exception table.
    fn own_section(&self, function: Global, chunk: &Chunk, place: DataPlace) -> Outcome<Section> {
        let own = chunk.data.iter().filter(|local| local.place == place);
        let class = match place {
            DataPlace::ExceptionTable => SectionClass::ExceptionTables,
            _ => SectionClass::of_constants(&self.context, own.map(|local| &local.data)),
        };
        let request = SectionRequest {
            class,
            name: None,
            owner: function,
            is_separate: self.context.options.function_sections,
            is_retained: false,
            linked_to: None,
        };
        request.section(&self.context)
    }

    /// Defines the data that ends at the entry of a function, and gives the placement that puts the
    /// code right after it.
    fn define_prefix_data(
        &mut self,
        function: Global,
        chunk: &Chunk,
        placement: Placement,
    ) -> Outcome<Placement> {
        let mut prefix = match self.module.function(function).prefix {
            Some(constant) => initializers::lay_out(self.module, constant)?,
            None => Data::default(),
        };
        let words = self
            .module
            .function_type_words(function)
            .map_err(|error| error.message().to_owned())?;
        let is_big_endian = self.module.types.layout().is_big_endian;
        for word in words.into_iter().flatten() {
            prefix.push_bytes(&if is_big_endian { word.to_be_bytes() } else { word.to_le_bytes() });
        }
        if prefix.size() == 0 {
            return Ok(placement);
        }
        if prefix.size() > u32::MAX.into() {
            return Err("its `prefix` is past the limit of 4 GiB".into());
        }
        if chunk.patch_site.as_ref().is_some_and(|site| site.nops_before > 0) {
            let message = "`patchable-function-prefix` cannot be combined with `prefix` or \
                           `!func_sanitize`";
            return Err(message.into());
        }
        // The padding goes in front, so that both the entry and the words before it are aligned.
        let align = placement.align.max(chunk.align).max(Align::of(4));
        let mut padded = Data::default();
        padded.push_zeros(align.round_up(prefix.size()) - prefix.size());
        padded.append(prefix);
        self.object.define_data(None, Placement { align, ..placement }, padded);
        Ok(Placement { align: Align::BYTE, ..placement })
    }

    /// Defines all that has to follow the functions.
    pub fn finish(mut self) -> Result<ObjectModule<'a>, Diagnostic> {
        self.define_associated_variables()?;
        self.define_aliases()?;
        notes::define(&self.context, &mut self.object)?;
        Ok(self.object)
    }

    /// Defines each alias after the global that it names, which may be another alias.
    fn define_aliases(&mut self) -> Result<(), Diagnostic> {
        let module = self.module;
        let mut seen = BitSet::new(module.globals.len());
        let mut chain = Vec::new();
        for (mut alias, data) in module.globals.enumerate() {
            if data.is_declaration() {
                continue;
            }
            while let Some(target) = aliased_constant(&module.globals[alias])
                && seen.insert(alias)
            {
                let place = numbers::base(module, target);
                let defined = place.filter(|&(base, _)| !module.globals[base].is_declaration());
                let Some((base, offset)) = defined else {
                    return Err(blame(module, alias, "it must name a place in a definition"));
                };
                chain.push((alias, base, offset));
                alias = base;
            }
            while let Some((alias, base, offset)) = chain.pop() {
                let size = module.types.size(module.globals[alias].value_type);
                self.object.define_alias(symbol(alias), symbol(base), offset, size);
            }
        }
        Ok(())
    }
}

/// What `llvm.used` keeps from the linker's garbage collection.
fn retained_globals(module: &Module) -> BitSet<Global> {
    let mut retained = BitSet::new(module.globals.len());
    if let Some(used) = module.global_named(b"llvm.used")
        && let GlobalKind::Variable { initializer: Some(list), .. } = module.globals[used].kind
    {
        for &entry in module.constants.operands(list) {
            if let Some((global, _)) = numbers::base(module, entry) {
                retained.insert(behind_aliases(module, global));
            }
        }
    }
    retained
}

fn variable_align(module: &Module, variable: &GlobalData) -> Align {
    let types = &module.types;
    let ty = variable.value_type;
    match variable.align {
        // The entries of a named section often make up an array, which padding would break.
        Some(stated) if variable.section.is_some() => stated,
        Some(stated) => stated.max(types.align(ty)),
        None if types.size(ty) > LARGE_ALIGN.bytes() => types.preferred_align(ty).max(LARGE_ALIGN),
        None => types.preferred_align(ty),
    }
}

/// The address that the symbol of an alias or an indirect function has.
fn aliased_constant(global: &GlobalData) -> Option<Value> {
    match global.kind {
        GlobalKind::Alias { aliasee } => Some(aliasee),
        GlobalKind::IFunc { resolver } => Some(resolver),
        _ => None,
    }
}

/// The function or variable that an alias stands for. Any other global is itself.
fn behind_aliases(module: &Module, mut global: Global) -> Global {
    // The bound ends a cycle.
    for _ in 0..module.globals.len() {
        let GlobalKind::Alias { aliasee } = module.globals[global].kind else { break };
        let Some((base, _)) = numbers::base(module, aliasee) else { break };
        global = base;
    }
    global
}

/// Sends the entries of a function's constant pool to the small data, where they are small enough.
fn mark_small_constants(module: &Module, chunk: &mut Chunk) {
    for local in &mut chunk.data {
        let size = local.data.size();
        if local.place == DataPlace::Constants
            && matches!(size, 4 | 8 | 16 | 32)
            && local.align.bytes() <= size
            && local.data.references().next().is_none()
            && size <= sections::near_limit(module)
        {
            local.place = DataPlace::SmallConstants(size as u32);
        }
    }
}
