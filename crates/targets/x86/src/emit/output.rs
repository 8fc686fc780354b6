//! Where a function's operations and labels go: to bytes, or to text.

use seldag_base::Align;
use seldag_object::{Label, Symbol};

use super::encode::encode;
use super::layout::{Event, Layout, Test};
use super::operation::Operation;
use super::print::Printer;
use crate::isa::condition::ConditionCode;

pub enum Writer<'a> {
    Binary(Layout),
    Text(Printer<'a>),
}

impl Writer<'_> {
    pub fn operation(&mut self, operation: &Operation) -> Result<(), &'static str> {
        match self {
            Self::Binary(layout) => return encode(operation, &mut layout.fixed),
            Self::Text(printer) => printer.operation(operation),
        }
        Ok(())
    }

    /// Prefixes that no operation has.
    pub fn bytes(&mut self, bytes: &[u8]) {
        match self {
            Self::Binary(layout) => layout.fixed.bytes.extend_from_slice(bytes),
            Self::Text(printer) => {
                for byte in bytes {
                    writeln!(printer, "\t.byte\t{byte:#x}");
                }
            }
        }
    }

    pub fn branch(&mut self, condition: Option<ConditionCode>, to: Label) {
        match self {
            Self::Binary(layout) => {
                layout.branch(condition.map_or(Test::Always, |it| Test::Condition(it as u8)), to)
            }
            Self::Text(printer) => {
                write!(printer, "\tj{}\t", condition.map_or("mp", ConditionCode::name));
                printer.names.write(&mut printer.text, &Symbol::Label(to));
                writeln!(printer);
            }
        }
    }

    /// A place that branches go to. Others may refer to it if it `is_public`.
    pub fn target(&mut self, label: Label, is_public: bool) {
        if let Self::Binary(layout) = self {
            layout.add(Event::Target(label));
            if !is_public {
                return;
            }
        }
        self.label(label);
    }

    /// A place that something outside the code refers to.
    pub fn label(&mut self, label: Label) {
        match self {
            Self::Binary(layout) => layout.add(Event::Label(label)),
            Self::Text(printer) => define(printer, &Symbol::Label(label)),
        }
    }

    pub fn block_address(&mut self, block: u32) {
        match self {
            Self::Binary(layout) => layout.add(Event::BlockAddress(block)),
            Self::Text(printer) => {
                define(printer, &Symbol::BlockAddress { function: printer.names.owner, block })
            }
        }
    }

    pub fn align(&mut self, align: Align) {
        match self {
            Self::Binary(layout) => layout.add(Event::Padding(align.into())),
            Self::Text(printer) => writeln!(printer, "\t.p2align\t{}", align.log2()),
        }
    }
}

fn define(printer: &mut Printer, symbol: &Symbol) {
    printer.names.write(&mut printer.text, symbol);
    writeln!(printer, ":");
}
