//! Small modules that are made up to answer a question.

use std::cell::RefCell;

use seldag_base::Diagnostic;
use seldag_dag::{Builder, RelocationModel};
use seldag_driver::config::Config;
use seldag_driver::targets::{self, ModuleTarget};
use seldag_ir::Module;
use seldag_lower::PlacedSignature;
use seldag_machine::{Function, Goal};
use seldag_target::Target;

pub(super) type Result<T = String> = std::result::Result<T, Diagnostic>;

pub(super) fn names_target(config: &Config) -> bool {
    config.triple.is_some() || config.architecture.is_some()
}

/// The target that the options name, or else all.
pub(super) fn chosen_targets(config: &Config) -> Result<Vec<&'static dyn Target>> {
    if names_target(config) {
        return Ok(vec![targets::choose(None, config)?]);
    }
    Ok(targets::known(config).collect())
}

/// Reads a module that was made up for a question. The user never saw it, so an error does not
/// point into it.
pub(super) fn read_example(text: String, config: &Config) -> Result<(Module, &'static dyn Target)> {
    if !names_target(config) {
        return Err(Diagnostic::new(
            "the answer depends on the target; name one, as in `-mtriple=hexagon`",
        ));
    }
    seldag_driver::compile::read("example", text.into(), config).map_err(without_place)
}

pub(super) fn without_place(error: Diagnostic) -> Diagnostic {
    Diagnostic::new(error.message())
}

/// The floats that the DAG and the IR spell differently.
const FLOATS: [(&str, &str); 6] = [
    ("f16", "half"),
    ("bf16", "bfloat"),
    ("f32", "float"),
    ("f64", "double"),
    ("f128", "fp128"),
    ("ppcf128", "ppc_fp128"),
];

/// A type as IR spells it, given that or the DAG's spelling, such as `v4f32`.
pub(super) fn in_ir(ty: &str) -> String {
    if let Some(fixed) = ty.strip_prefix("nx")
        && let Some(inside) = in_ir(fixed).strip_prefix('<')
    {
        return format!("<vscale x {inside}");
    }
    if let Some(rest) = ty.strip_prefix('v')
        && let Some(digits @ 1..) = rest.find(|letter: char| !letter.is_ascii_digit())
    {
        let (lanes, lane) = rest.split_at(digits);
        return format!("<{lanes} x {}>", in_ir(lane));
    }
    match FLOATS.iter().find(|&&(in_dag, _)| in_dag == ty) {
        Some(&(_, in_ir)) => in_ir.into(),
        None => ty.into(),
    }
}

/// Asks about a made-up function whose last `unnamed` parameters stand for its `...`. `answer` is
/// also given the names of the result's type and of the parameters' types.
pub(super) fn with_function(
    result: &str,
    parameters: &str,
    unnamed: usize,
    config: &Config,
    answer: impl FnOnce(&Builder, &PlacedSignature, &[String]) -> String,
) -> Result {
    let (module, target) =
        read_example(format!("define {result} @example({parameters}) {{ unreachable }}"), config)?;
    let function =
        module.defined_functions().next().ok_or_else(|| Diagnostic::new("this is not a type"))?;
    let body = module.body(function).map_err(without_place)?;
    let hooks = ModuleTarget::new(target, &module, config).for_function(function)?;
    let code = RefCell::new(Function::new(hooks.lowering().tables(), Goal::Speed));
    let byte_order = seldag_lower::byte_order(&module);
    let builder = Builder::new(hooks.lowering(), &code, byte_order, RelocationModel::Static);
    let placement = seldag_lower::place_signature(&builder, &module, function, &body, unnamed)
        .map_err(Diagnostic::new)?;
    let signature = module.types.signature(module.globals[function].value_type);
    let types = [&signature.result].into_iter().chain(signature.parameters);
    let names: Vec<_> = types.map(|&ty| module.types.display(ty).to_string()).collect();
    Ok(answer(&builder, &placement, &names))
}
