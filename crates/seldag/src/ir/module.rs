//! A whole module: reading, verifying, printing and compiling it, and making its types.

use std::borrow::Cow;
use std::io::Write;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use seldag_base::{Diagnostic, IndexVec};
use seldag_driver::compile::compile_with;
use seldag_driver::config::Config;
use seldag_driver::targets;
use seldag_ir::{Body, Comdat, DebugRecord, LocalNames, Type};
use seldag_target::CConvention;

use super::c_prototypes::CSignature;
use super::debug_handles::CompileUnit;
use super::handles::{Block, Global, Use};
use super::ssa::Variables;
use crate::options::Options;

pub(super) type Result<T = ()> = std::result::Result<T, Diagnostic>;

/// The names in use in one function, each with the next suffix to try for it.
pub(super) type TakenNames = FxHashMap<Box<[u8]>, u32>;

/// One translation unit. Threads may share it, and each compile it.
#[derive(Clone)]
pub struct Module {
    pub(super) ir: seldag_ir::Module,
    /// Made for a function when it is first asked about, and dropped when it changes.
    pub(super) surveys: IndexVec<seldag_ir::Global, OnceLock<FunctionSurvey>>,
    /// What is wrong in the parts of its text that were dropped, which no edit changes.
    text_verdict: OnceLock<Result>,

    /// The options that it was made with, which choose the C ABI.
    pub(super) config: Config,
    pub(super) c_convention: OnceLock<Result<Arc<dyn CConvention>>>,
    /// Whether any code or declaration depends on that.
    pub(super) has_c_signatures: bool,
    pub(super) c_signatures: FxHashMap<Global, Arc<CSignature>>,

    // The rest is what building has to remember.
    /// The new globals whose address nothing has taken yet.
    pub(super) unused_globals: FxHashSet<Global>,
    pub(super) comdat_names: FxHashMap<Box<[u8]>, Comdat>,
    pub(super) local_names: FxHashMap<Global, TakenNames>,
    pub(super) variables: FxHashMap<Global, Variables>,
    pub(super) variable_count: usize,
    pub(super) compile_unit: Option<CompileUnit>,
    /// The debug records at the end of a block, which wait for an instruction to stand before.
    pub(super) waiting_records: FxHashMap<Block, Vec<DebugRecord>>,
}

/// The names and the uses of a function's values, which one pass over it finds.
#[derive(Clone)]
pub(super) struct FunctionSurvey {
    pub(super) names: LocalNames,
    pub(super) uses: IndexVec<seldag_ir::Value, Vec<Use>>,
}

impl Module {
    /// An empty module for the target that `options` name. Errors call it `name`.
    pub fn new(name: &str, options: &Options) -> Result<Self> {
        let target = targets::choose(None, &options.config)?;
        let mut module = Self::read(name, Vec::new(), options)?;
        module.ir.triple =
            Some(options.config.triple.clone().unwrap_or_else(|| target.architecture().into()));
        module.ir.stated_layout = Some(target.data_layout().into());
        Ok(module)
    }

    /// Reads and verifies text or bitcode, which errors call `file_name`.
    ///
    /// A module that states no data layout gets that of its target, which `options` may name. One
    /// for a target that seldag lacks can still be walked, edited and printed.
    pub fn read(file_name: &str, input: Vec<u8>, options: &Options) -> Result<Self> {
        let mut ir = seldag_ir::read(file_name, input, |triple, stated| {
            match (stated, targets::choose(triple, &options.config)) {
                (None, Ok(target)) => targets::data_layout(target),
                (stated, _) => Ok(stated.unwrap_or_default()),
            }
        })?;
        ir.hold_bodies()?;
        Ok(Self {
            surveys: IndexVec::filled(OnceLock::new(), ir.globals.len()),
            ir,
            text_verdict: OnceLock::new(),
            config: options.config.clone(),
            c_convention: OnceLock::new(),
            has_c_signatures: false,
            c_signatures: FxHashMap::default(),
            unused_globals: FxHashSet::default(),
            comdat_names: FxHashMap::default(),
            local_names: FxHashMap::default(),
            variables: FxHashMap::default(),
            variable_count: 0,
            compile_unit: None,
            waiting_records: FxHashMap::default(),
        })
    }

    /// Checks what single edits cannot: that blocks are complete, that phis match their edges, and
    /// that each definition dominates its uses. Then it applies those of LLVM's rules that seldag
    /// does not need, and so [`compile`](Self::compile) leaves out.
    pub fn verify(&self) -> Result {
        self.check_finished()?;
        self.ir.verify_globals()?;
        for global in self.ir.globals.indices() {
            if let Some(body) = self.ir.held_body(global) {
                self.ir.verify(global, body)?;
            }
        }
        self.ir.verify_strictly()?;
        self.text_verdict.get_or_init(|| self.ir.verify_dropped_text()).clone()
    }

    /// The module as text that LLVM 22 reads too. Hints that only an optimiser heeds, such as
    /// `inlinehint`, are left out.
    pub fn print(&self) -> Result<String> {
        self.check_finished()?;
        self.ir.print()
    }

    /// Verifies and compiles the module, as [`compile`](crate::compile) does a file.
    ///
    /// ```
    /// # use seldag::{FileType, Options, ir::Module};
    /// let options = Options::new().with_triple("hexagon").with_file_type(FileType::Object);
    /// let module = Module::read("f.ll", "define void @f() { ret void }".into(), &options)?;
    /// let compile = || module.compile(&options, &mut std::io::sink());
    /// let [first, second] = std::thread::scope(|scope| {
    ///     [scope.spawn(compile), scope.spawn(compile)].map(|thread| thread.join().unwrap())
    /// });
    /// assert_eq!(first?, second?);
    /// # Ok::<(), seldag::Diagnostic>(())
    /// ```
    pub fn compile(&self, options: &Options, log: &mut dyn Write) -> Result<Vec<u8>> {
        let products = compile_with(&self.ir.file_name, &options.config, log, || {
            self.check_finished()?;
            self.ir.verify_globals()?;
            let target = targets::choose(self.ir.triple.as_deref(), &options.config)?;
            targets::check_layout(target, Some(self.ir.types.layout()))?;
            self.check_c_convention(&options.config)?;
            Ok((Cow::Borrowed(&self.ir), target))
        })?;
        Ok(products.bytes)
    }

    pub(super) fn checked(&self, ty: Type) -> Result<Type> {
        self.ir.types.check(ty).map_err(|message| self.ir.error_at(0, message))
    }

    pub(super) fn held(&self, function: Global) -> Option<&Body> {
        self.ir.held_body(function.0)
    }

    pub(super) fn body(&self, function: Global) -> &Body {
        self.held(function).expect("a function that has blocks or values has a body")
    }

    pub(super) fn body_mut(&mut self, function: Global) -> &mut Body {
        self.surveys[function.0].take();
        self.ir.held_body_mut(function.0).expect("a function that has blocks or values has a body")
    }

    pub(super) fn error(&self, function: Global, message: impl Into<String>) -> Diagnostic {
        self.ir.error_at(0, message).in_function(&self.ir.globals[function.0].name)
    }
}

impl std::fmt::Debug for Module {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_tuple("Module").field(&self.ir.file_name).finish()
    }
}
