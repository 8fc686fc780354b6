//! New functions, variables and aliases, and all that a definition can say about itself.

use seldag_base::Align;
use seldag_ir::{
    CodeModel, ComdatData, ComdatSelection, GlobalKind, Linkage, SanitizerMark, TlsModel, Type,
    UnnamedAddress, Visibility,
};

use super::constants::Constant;
use super::handles::Global;
use super::module::{Module, Result};

/// Something that [`Module::set_property`] says about a global.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Property<'a> {
    /// Its alignment, in bytes.
    Align(u64),
    /// The section that it goes in.
    Section(&'a str),
    /// Which shared objects can see it.
    Visibility(Visibility),
    /// `dso_local`: its definition is in the same program or library.
    DsoLocal(bool),
    /// Where its address means nothing.
    UnnamedAddress(UnnamedAddress),
    /// The address space that it is in. It must not have been used yet.
    AddressSpace(u32),
    /// The group that the linker keeps or drops it with.
    Comdat(&'a str, ComdatSelection),
    /// The loadable partition that it belongs to.
    Partition(&'a str),
    /// Each thread has its own copy of the variable.
    ThreadLocal(TlsModel),
    /// Whether the variable is never written.
    Constant(bool),
    /// What the variable starts as. This defines one that was only declared.
    Initializer(&'a Constant),
    /// The variable may not hold its initialiser when the program starts.
    ExternallyInitialized,
    /// How far from the code the variable may be.
    CodeModel(CodeModel),
    /// What a sanitizer is told about the variable.
    Sanitizer(SanitizerMark),
    /// The function that an unwinder asks about the function's landing pads.
    Personality(Global),
    /// Data to put just before the function's entry.
    Prefix(&'a Constant),
}

/// New globals. With an empty name a global has none, and is printed as a number.
impl Module {
    /// Declares a function of a [`function_type`](Self::function_type). Giving it a block defines
    /// it. For one that is written in C or called from C, see
    /// [`add_c_function`](Self::add_c_function).
    pub fn add_function(&mut self, name: &str, signature: Type) -> Result<Global> {
        self.signature_of(signature)?;
        self.add_global(name, signature, GlobalKind::Function(Default::default()))
    }

    /// The function of this name, such as an intrinsic, which is declared if it is not there yet.
    pub fn function_or_add(&mut self, name: &str, signature: Type) -> Result<Global> {
        match self.global(name) {
            Some(function) if self.global_type(function) == signature => Ok(function),
            _ => self.add_function(name, signature),
        }
    }

    /// Defines a variable that starts as zeros.
    pub fn add_variable(&mut self, name: &str, ty: Type) -> Result<Global> {
        if !self.ir.types.is_sized(self.checked(ty)?) {
            let message = format!("a variable cannot have type `{}`", self.type_name(ty));
            return Err(self.ir.error_at(0, message));
        }
        self.add_initialized_variable(name, &Constant::Zero(ty))
    }

    /// Defines a variable that starts as a constant, and has its type.
    pub fn add_initialized_variable(&mut self, name: &str, initial: &Constant) -> Result<Global> {
        let value = self.global_constant(initial)?;
        let kind = GlobalKind::Variable { initializer: Some(value), is_constant: false };
        self.add_global(name, self.sized(self.ir.constants.ty(value))?, kind)
    }

    /// Declares a variable of another module.
    pub fn add_external_variable(&mut self, name: &str, ty: Type) -> Result<Global> {
        if !self.checked(ty)?.is_primitive() && !ty.is_aggregate() {
            return Err(self.complaint(ty, "is not the type of a variable"));
        }
        self.add_global(name, ty, GlobalKind::Variable { initializer: None, is_constant: false })
    }

    /// Defines a constant array of bytes. A string for C needs its own final zero.
    pub fn add_bytes(&mut self, name: &str, bytes: &[u8]) -> Result<Global> {
        let ty = self.array_type(Type::I8, bytes.len() as u64)?;
        let initializer = Some(self.ir.constants.packed(ty, bytes));
        self.add_global(name, ty, GlobalKind::Variable { initializer, is_constant: true })
    }

    /// Defines a string for C, with a final zero. It is private, and the linker may merge it with
    /// equal ones.
    pub fn add_string(&mut self, text: impl AsRef<[u8]>) -> Global {
        let mut names = (self.ir.globals.len()..).map(|number| format!(".str.{number}"));
        let name = names.find(|name| self.global(name).is_none()).expect("there is no last name");
        let bytes = [text.as_ref(), b"\0"].concat();
        let string = self.add_bytes(&name, &bytes).expect("the name is free");
        self.set_linkage(string, Linkage::Private);
        self.ir.globals[string.0].unnamed_address = Some(UnnamedAddress::Everywhere);
        self.ir.globals[string.0].align = Some(Align::BYTE);
        string
    }

    /// Gives another name to an address in a definition, where there is a `ty`.
    pub fn add_alias(&mut self, name: &str, ty: Type, address: &Constant) -> Result<Global> {
        let aliasee = self.global_constant(address)?;
        let pointer = self.ir.constants.ty(aliasee);
        let seldag_ir::TypeKind::Pointer(address_space) = pointer.kind() else {
            return Err(self.complaint(pointer, "is not the type of an address"));
        };
        let alias = self.add_global(name, self.checked(ty)?, GlobalKind::Alias { aliasee })?;
        self.ir.globals[alias.0].address_space = address_space;
        Ok(alias)
    }

    /// Defines a function whose address `resolver` returns when the program is loaded.
    pub fn add_ifunc(&mut self, name: &str, signature: Type, resolver: Global) -> Result<Global> {
        self.signature_of(signature)?;
        let resolver = self.global_constant(&Constant::Address(resolver))?;
        self.add_global(name, signature, GlobalKind::IFunc { resolver })
    }

    /// Adds lines of `module asm`.
    pub fn add_assembly(&mut self, text: &str) {
        self.ir.assembly.extend(text.bytes().chain([b'\n']));
    }

    /// Names the file that the front end has read.
    pub fn set_source_file_name(&mut self, name: &str) {
        self.ir.source_filename = Some(name.as_bytes().into());
    }

    fn add_global(&mut self, name: &str, ty: Type, kind: GlobalKind) -> Result<Global> {
        let global = self
            .ir
            .add_global(name.as_bytes(), ty, kind)
            .map_err(|message| self.ir.error_at(0, message))?;
        self.surveys.push(Default::default());
        self.unused_globals.insert(Global(global));
        Ok(Global(global))
    }
}

/// The properties of globals.
impl Module {
    /// Changes how the linker treats a global. A new one is [`Linkage::External`].
    pub fn set_linkage(&mut self, global: Global, linkage: Linkage) {
        let data = &mut self.ir.globals[global.0];
        data.linkage = linkage;
        data.is_dso_local |= linkage.is_local();
    }

    /// Says one more thing about a global.
    pub fn set_property(&mut self, global: Global, property: Property) -> Result {
        let suits = match (&self.ir.globals[global.0].kind, &property) {
            (_, Property::Visibility(_) | Property::DsoLocal(_)) => true,
            (_, Property::UnnamedAddress(_) | Property::Partition(_)) => true,
            (GlobalKind::Alias { .. }, property) => matches!(property, Property::ThreadLocal(_)),
            (GlobalKind::IFunc { .. }, _) => false,
            (_, Property::AddressSpace(_)) => self.unused_globals.contains(&global),
            (_, Property::Align(_) | Property::Section(_) | Property::Comdat(..)) => true,
            (kind, Property::Personality(_) | Property::Prefix(_)) => {
                matches!(kind, GlobalKind::Function(_))
            }
            (kind, _) => matches!(kind, GlobalKind::Variable { .. }),
        };
        if !suits {
            let message = format!("`@{}` cannot be given {property:?}", self.global_name(global));
            return Err(self.ir.error_at(0, message));
        }
        let data = &mut self.ir.globals[global.0];
        let text = |name: &str| Some(name.as_bytes().into()).filter(|_| !name.is_empty());
        match property {
            Property::Section(name) => data.section = text(name),
            Property::Partition(name) => data.partition = text(name),
            Property::Visibility(visibility) => data.visibility = visibility,
            Property::DsoLocal(is_local) => data.is_dso_local = is_local,
            Property::UnnamedAddress(extent) => data.unnamed_address = Some(extent),
            Property::AddressSpace(space) => data.address_space = space,
            Property::ThreadLocal(model) => data.thread_local = Some(model),
            Property::ExternallyInitialized => data.is_externally_initialized = true,
            Property::CodeModel(model) => data.code_model = Some(model),
            Property::Sanitizer(mark) => data.sanitizer_marks.push(mark),
            Property::Align(bytes) => {
                self.ir.globals[global.0].align = Some(self.alignment(bytes)?)
            }
            Property::Comdat(name, selection) => self.set_comdat(global, name, selection)?,
            Property::Constant(_) | Property::Initializer(_) => {
                self.set_contents(global, property)?
            }
            Property::Personality(routine) => {
                let routine = self.global_constant(&Constant::Address(routine))?;
                self.function_mut(global)?.personality = Some(routine);
            }
            Property::Prefix(data) => {
                let data = self.global_constant(data)?;
                self.function_mut(global)?.prefix = Some(data);
            }
        }
        // As in the readers, what no other shared object can replace is `dso_local`.
        let data = &mut self.ir.globals[global.0];
        data.is_dso_local |= data.linkage.is_local()
            || data.visibility != Visibility::Default && data.linkage != Linkage::ExternWeak;
        Ok(())
    }

    fn set_contents(&mut self, variable: Global, property: Property) -> Result {
        let mut initial = None;
        if let Property::Initializer(constant) = property {
            let value = self.global_constant(constant)?;
            let [found, expected] = [self.ir.constants.ty(value), self.global_type(variable)];
            if found != expected {
                let name = self.global_name(variable);
                let problem = self.ir.types.mismatch(found, expected);
                return Err(self.ir.error_at(0, format!("the initialiser of `@{name}` {problem}")));
            }
            initial = Some(value);
        }
        if let GlobalKind::Variable { initializer, is_constant } =
            &mut self.ir.globals[variable.0].kind
        {
            *initializer = initial.or(*initializer);
            if let Property::Constant(is_unchanging) = property {
                *is_constant = is_unchanging;
            }
        }
        Ok(())
    }

    fn set_comdat(&mut self, global: Global, name: &str, selection: ComdatSelection) -> Result {
        if self.comdat_names.is_empty() {
            let known = self.ir.comdats.enumerate();
            self.comdat_names = known.map(|(comdat, data)| (data.name.clone(), comdat)).collect();
        }
        let known = self.comdat_names.get(name.as_bytes()).copied();
        let conflicts = known.is_some_and(|comdat| self.ir.comdats[comdat].selection != selection);
        if name.is_empty() || conflicts {
            let message = format!("the comdat `${name}` has no name, or another selection");
            return Err(self.ir.error_at(0, message));
        }
        let comdat = known.unwrap_or_else(|| {
            self.ir.comdats.push(ComdatData { name: name.as_bytes().into(), selection })
        });
        self.comdat_names.insert(name.as_bytes().into(), comdat);
        self.ir.globals[global.0].comdat = Some(comdat);
        Ok(())
    }

    pub(super) fn function_mut(&mut self, global: Global) -> Result<&mut seldag_ir::Function> {
        if self.ir.globals[global.0].as_function().is_none() {
            let message = format!("`@{}` is not a function", self.global_name(global));
            return Err(self.ir.error_at(0, message));
        }
        match &mut self.ir.globals[global.0].kind {
            GlobalKind::Function(function) => Ok(function),
            _ => unreachable!("it has just been found to be a function"),
        }
    }

    pub(super) fn alignment(&self, bytes: u64) -> Result<Align> {
        if Align::of(bytes).bytes() != bytes {
            let message = format!("the alignment {bytes} is not a power of two up to 4294967296");
            return Err(self.ir.error_at(0, message));
        }
        Ok(Align::of(bytes))
    }
}
