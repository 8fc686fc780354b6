//! Parses the `.cfi_*` directives, which describe a frame to unwinders.

use gimli::constants::*;

use crate::assembler::scope::Scope;
use crate::assembler::tokens::{expect_comma, take_comma, take_name};
use crate::assembler::value::Expression;
use crate::symbol::Address;
use crate::unwind::directive::{EncodedPointer, FrameDirective};
use crate::unwind::encoding::unsigned;

/// What one such directive says.
#[derive(Debug)]
pub(super) enum CfiStatement {
    /// A simple procedure starts with no rule for its CFA.
    Start {
        is_simple: bool,
    },
    End,
    /// Which tables the procedures go to.
    Sections {
        for_unwinder: bool,
        for_debugger: bool,
    },
    /// One directive may name several registers.
    Directives(Vec<FrameDirective>),
}

/// The operands of a directive that have not been read yet.
pub(super) struct CfiParser<'a, 'text> {
    pub text: &'a mut &'text str,
    pub scope: &'a Scope,
}

impl CfiParser<'_, '_> {
    /// `name` is what follows `.cfi_`.
    pub fn statement(&mut self, name: &str) -> Result<CfiStatement, String> {
        Ok(match name {
            "startproc" => {
                let after = self.text.trim_start().strip_prefix("simple");
                *self.text = after.unwrap_or(self.text);
                CfiStatement::Start { is_simple: after.is_some() }
            }
            "endproc" => CfiStatement::End,
            "sections" => self.sections()?,
            "restore" => self.for_each_register(DW_CFA_restore_extended)?,
            "undefined" => self.for_each_register(DW_CFA_undefined)?,
            "same_value" => self.for_each_register(DW_CFA_same_value)?,
            _ => CfiStatement::Directives(vec![self.directive(name)?]),
        })
    }

    fn directive(&mut self, name: &str) -> Result<FrameDirective, String> {
        use FrameDirective::*;
        Ok(match name {
            "def_cfa" => DefineCfa(self.register()?, self.next_offset()?),
            "def_cfa_register" => encoded(DW_CFA_def_cfa_register, &[self.register()?]),
            "def_cfa_offset" => SetCfaOffset(self.offset()?),
            "adjust_cfa_offset" => AdjustCfaOffset(self.offset()?),
            "offset" => SavedAt(self.register()?, self.next_offset()?),
            "rel_offset" => SavedAtBase(self.register()?, self.next_offset()?),
            "val_offset" => ValueIs(self.register()?, self.next_offset()?),
            "register" => {
                let register = self.register()?;
                expect_comma(self.text)?;
                encoded(DW_CFA_register, &[register, self.register()?])
            }
            "remember_state" => RememberState,
            "restore_state" => RestoreState,
            "escape" => Encoded(self.bytes()?),
            "signal_frame" => SignalFrame,
            "return_column" => {
                let column = u8::try_from(self.register()?);
                ReturnColumn(column.map_err(|_| "the column must be below 256")?)
            }
            "personality" => Personality(self.pointer()?),
            "lsda" => ExceptionTable(self.pointer()?),
            _ => return Err(format!("the directive `.cfi_{name}` is not supported")),
        })
    }

    fn sections(&mut self) -> Result<CfiStatement, String> {
        let mut for_unwinder = false;
        let mut for_debugger = false;
        for name in std::mem::take(self.text).split(',') {
            match name.trim() {
                ".eh_frame" => for_unwinder = true,
                ".debug_frame" => for_debugger = true,
                "" => {}
                other => return Err(format!("frames cannot be described in `{other}`")),
            }
        }
        Ok(CfiStatement::Sections { for_unwinder, for_debugger })
    }

    fn for_each_register(&mut self, opcode: DwCfa) -> Result<CfiStatement, String> {
        let mut directives = vec![encoded(opcode, &[self.register()?])];
        while take_comma(self.text) {
            directives.push(encoded(opcode, &[self.register()?]));
        }
        Ok(CfiStatement::Directives(directives))
    }

    /// A register's name, or its DWARF number.
    fn register(&mut self) -> Result<u32, String> {
        let mut rest = self.text.trim_start().trim_start_matches('%');
        if let Some(name) = take_name(&mut rest)
            && let Some(number) = (self.scope.dialect.dwarf_number)(&name.to_ascii_lowercase())
        {
            *self.text = rest;
            return Ok(number.into());
        }
        let number = self.number().ok().and_then(|number| u32::try_from(number).ok());
        number.ok_or_else(|| "expected a register or its number".into())
    }

    fn number(&mut self) -> Result<i64, String> {
        self.scope.number(self.text)
    }

    fn offset(&mut self) -> Result<i64, String> {
        let offset = i32::try_from(self.number()?).map_err(|_| "this offset is too large")?;
        Ok(offset.into())
    }

    fn next_offset(&mut self) -> Result<i64, String> {
        expect_comma(self.text)?;
        self.offset()
    }

    fn bytes(&mut self) -> Result<Vec<u8>, String> {
        let mut bytes = vec![self.byte()?];
        while take_comma(self.text) {
            bytes.push(self.byte()?);
        }
        Ok(bytes)
    }

    fn byte(&mut self) -> Result<u8, String> {
        match self.number()? {
            number @ -0x80..=0xff => Ok(number as u8),
            _ => Err("this number does not fit a byte".into()),
        }
    }

    /// An encoding, and an address unless the encoding says that there is none.
    fn pointer(&mut self) -> Result<Option<EncodedPointer>, String> {
        let encoding = DwEhPe(self.byte()?);
        if encoding.is_absent() {
            return Ok(None);
        }
        let has_fixed_size = encoding.is_valid_encoding()
            && !matches!(encoding.format(), gimli::DW_EH_PE_uleb128 | gimli::DW_EH_PE_sleb128);
        if !has_fixed_size
            || !matches!(encoding.application(), gimli::DW_EH_PE_absptr | gimli::DW_EH_PE_pcrel)
        {
            return Err("this encoding of an address is not supported".into());
        }
        expect_comma(self.text)?;
        let Expression { number, plus: Some(symbol), minus: None } =
            self.scope.expression(self.text)?
        else {
            return Err("expected an address".into());
        };
        let address = Address { offset: number, ..symbol.into() };
        Ok(Some(EncodedPointer { encoding: encoding.0, address }))
    }
}

fn encoded(opcode: DwCfa, registers: &[u32]) -> FrameDirective {
    let mut bytes = vec![opcode.0];
    for &register in registers {
        bytes.extend(unsigned(register.into()));
    }
    FrameDirective::Encoded(bytes)
}
