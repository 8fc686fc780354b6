//! Reads a module, and later each of its bodies, with the reader that suits the input.

use seldag_base::Diagnostic;

use super::data::{InputTables, Module};
use super::global::BodySource;
use crate::bitcode::read::{is_bitcode, read_bitcode};
use crate::code::body::Body;
use crate::ids::Global;
use crate::text::body::read_text_body;
use crate::text::read::read_text;
use crate::types::data_layout::DataLayout;
use crate::verify::body::verify_body;
use crate::verify::globals::verify_module;

/// Reads and verifies everything but the function bodies, from text or from bitcode.
///
/// `choose_layout` is given the triple and the data layout that the input states. It returns the
/// layout to use, which is the caller's chance to supply a target's or to refuse a wrong one.
pub fn read(
    file_name: &str,
    input: Vec<u8>,
    choose_layout: impl FnOnce(Option<&str>, Option<DataLayout>) -> Result<DataLayout, Diagnostic>,
) -> Result<Module, Diagnostic> {
    let read = if is_bitcode(&input) {
        read_bitcode(input, choose_layout)
    } else {
        read_text(input, choose_layout)
    };
    let in_file = |error: Diagnostic| error.in_file(file_name);
    let (mut module, tuples) = read.map_err(in_file)?;
    module.file_name = file_name.to_owned();
    module.decode_tuples(&tuples).map_err(in_file)?;
    verify_module(&module).map_err(in_file)?;
    Ok(module)
}

impl Module {
    /// Reads and verifies the code of a function, for compiling it. Scalable vectors have their
    /// whole length in it, so that `vscale` is one.
    pub fn body(&self, function: Global) -> Result<Body, Diagnostic> {
        let mut body = self.read_body(function, false)?;
        self.multiply_out_vscale(function, &mut body)
            .map_err(|error| error.in_function(&self.globals[function].name))?;
        Ok(body)
    }

    /// Like [`body`](Self::body), but with scalable vectors as the input has them.
    pub fn unscaled_body(&self, function: Global) -> Result<Body, Diagnostic> {
        self.read_body(function, false)
    }

    pub(crate) fn read_body(
        &self,
        function: Global,
        keeps_names: bool,
    ) -> Result<Body, Diagnostic> {
        let global = &self.globals[function];
        let body = match (global.body_source(), &self.source) {
            (Some(BodySource::Text(text)), InputTables::Text(tables)) => {
                read_text_body(self, tables, function, *text, keeps_names)
            }
            (Some(BodySource::Bitcode(bits)), InputTables::Bitcode(tables)) => {
                tables.read_body(self, function, *bits, keeps_names)
            }
            (Some(BodySource::Built(body)), _) => Ok(Body::clone(body)),
            _ => Err(self.error_at(global.offset, "there is no body")),
        };
        let blame = |error: Diagnostic| error.in_file(&self.file_name).in_function(&global.name);
        let body = body.map_err(blame)?;
        match self.verify(function, &body) {
            Ok(()) => Ok(body),
            // The error is to call its block by the name that the input gives it.
            Err(_) if !keeps_names => self.read_body(function, true),
            Err(error) => Err(blame(error)),
        }
    }

    /// Checks that `body` is valid code for `function`.
    pub fn verify(&self, function: Global, body: &Body) -> Result<(), Diagnostic> {
        verify_body(self, function, body)
            .map_err(|error| error.in_function(&self.globals[function].name))
    }
}
