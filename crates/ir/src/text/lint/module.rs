//! Goes through the entities of a module's text, and checks the headers of its globals.

use seldag_base::Diagnostic;

use super::attributes::{FunctionList, Groups};
use super::instructions::InstructionLint;
use crate::code::attributes::FunctionFlags;
use crate::code::values::Value;
use crate::ids::Global;
use crate::module::data::{InputTables, Module};
use crate::module::linkage::{Linkage, UnnamedAddress, Visibility};
use crate::module::read::read;
use crate::support::keywords::FunctionKeyword;
use crate::text::cursor::{Cursor, Result};
use crate::text::parser::ModuleParser;
use crate::text::skim::{Entity, skim};
use crate::verify::strict::attributes::check_result_names;

impl Module {
    /// Checks the parts of the module's text that the reader has dropped. Edits make no difference
    /// to it, and bitcode has nothing to check.
    pub fn verify_dropped_text(&self) -> Result<()> {
        if self.input.is_empty() || !matches!(self.source, InputTables::Text(_)) {
            return Ok(());
        }
        let layout = |_: Option<&str>, _| Ok(self.types.layout().clone());
        let unedited = read(&self.file_name, self.input.clone(), layout)?;
        unedited.lint().map_err(|error| error.in_file(&self.file_name))
    }

    fn lint(&self) -> Result<()> {
        let InputTables::Text(tables) = &self.source else { return Ok(()) };
        let parser_at = |offset| ModuleParser::new(&self.input, offset, &self.types, tables);
        parser_at(0).check_all_nodes()?;
        let (outline, _) = skim(&self.input)?;
        for (_, list) in outline.named_metadata {
            if !self.node(list)?.operands.iter().all(|item| item.as_node().is_some()) {
                return Err(self.error_at(list.index() as u32, "named metadata lists only nodes"));
            }
        }
        let mut groups = Groups::default();
        let mut globals = self.globals.indices();
        // The groups come first, and the globals in the order of their numbers.
        for (entity, start, end) in outline.entities {
            let mut parser = parser_at(start);
            if entity == Entity::AttributeGroup {
                parser.add_group(&mut groups)?;
            }
            if entity <= Entity::Type {
                continue;
            }
            let global = globals.next().expect("each of the other entities is a global");
            if entity != Entity::Function {
                parser.name(b'@')?;
                parser.expect(b'=')?;
                parser.check_prefix(self.globals[global].is_declaration())?;
                if entity != Entity::Variable {
                    parser.check_alias_tail(end)?;
                }
                continue;
            }
            let in_function = |error: Diagnostic| error.in_function(&self.globals[global].name);
            self.lint_header(&mut parser, global, &groups, end).map_err(in_function)?;
            if self.function(global).has_body() {
                self.lint_body(&mut parser, global, &groups, end).map_err(in_function)?;
            }
        }
        Ok(())
    }

    fn lint_header(
        &self,
        parser: &mut ModuleParser,
        function: Global,
        groups: &Groups,
        end: usize,
    ) -> Result<()> {
        let global = &self.globals[function];
        let result = self.types.signature(global.value_type).result;
        let start = parser.offset();
        parser.skip()?;
        while parser.peek() == b'!' {
            parser.named_attachment()?;
        }
        parser.check_prefix(global.is_declaration())?;
        parser.convention()?;
        let attributes = parser.value_attributes()?;
        // LLVM gives an intrinsic its own attributes, if its declaration can be parsed at all.
        if global.is_reserved() {
            return parser.at(start, check_result_names(&attributes.names));
        }
        parser.check_value(start, &attributes, result, true)?;
        parser.ty()?;
        parser.name(b'@')?;
        let mut names = parser.check_parameter_list(result)?;
        let flags = self.function(function).attributes.flags;
        if names.contains(&"writable") && flags.contains(FunctionFlags::NEVER_WRITES) {
            return Err(
                parser.error_at(start, "a function that never writes has nothing `writable`")
            );
        }
        names.retain(|name| matches!(*name, "immarg" | "elementtype"));
        let mut list = FunctionList::default();
        parser.function_suffix_in_order(groups, &mut list, end)?;
        names.extend(&list.names);
        let is_misplaced = |name: &&&str| matches!(**name, "immarg" | "elementtype" | "builtin");
        if let Some(name) = names.iter().find(is_misplaced) {
            return Err(parser.error_at(start, format!("this function cannot have `{name}`")));
        }
        if names.contains(&"jumptable") && global.unnamed_address.is_none() {
            return Err(parser.error_at(start, "`jumptable` needs `unnamed_addr`"));
        }
        parser.check_function_list(start, &list, global.value_type)
    }

    fn lint_body(
        &self,
        parser: &mut ModuleParser,
        function: Global,
        groups: &Groups,
        end: usize,
    ) -> Result<()> {
        let body = &self.read_body(function, true)?;
        let code: Vec<_> = body.blocks().flat_map(|block| body.instructions(block)).collect();
        let start_of = |value: &&Value| body.origin(**value).offset as usize;
        for (position, value) in code.iter().enumerate() {
            parser.cursor = Cursor::new(parser.text(), start_of(value));
            let lint = InstructionLint { module: self, groups, body, value: **value };
            lint.check(parser, code.get(position + 1).map_or(end, start_of))?;
        }
        Ok(())
    }
}

impl ModuleParser<'_> {
    fn add_group(&mut self, groups: &mut Groups) -> Result<()> {
        self.expect_word("attributes")?;
        let number = self.numbered(b'#')?;
        self.expect(b'=')?;
        self.expect(b'{')?;
        let mut list = FunctionList::default();
        if !self.function_attributes(None, &mut list)? {
            return Err(self.expected("an attribute"));
        }
        groups.insert(number, list);
        Ok(())
    }

    /// What follows the parameters of a function, which the reader takes in any order. The keywords
    /// among its attributes are added to `list`.
    fn function_suffix_in_order(
        &mut self,
        groups: &Groups,
        list: &mut FunctionList,
        end: usize,
    ) -> Result<()> {
        self.keyword(UnnamedAddress::from_keyword);
        self.address_space()?;
        self.function_attributes(Some(groups), list)?;
        // An alignment may also stand among the attributes.
        while self.eat_word("align") {
            self.skip()?;
            self.function_attributes(Some(groups), list)?;
        }
        for word in ["section", "partition", "comdat", "align"] {
            if self.eat_word(word) && (word != "comdat" || self.peek() == b'(') {
                self.skip()?;
            }
        }
        for word in ["prefix", "prologue", "personality"] {
            if self.eat_word(word) {
                self.typed_constant(&mut Default::default())?;
            }
        }
        while self.offset() < end && self.peek() == b'!' {
            self.named_attachment()?;
        }
        if self.offset() < end && self.peek() != b'{' {
            return Err(self.error("this is out of its place in the function's header"));
        }
        Ok(())
    }

    /// Only a variable or a function has attributes.
    fn check_alias_tail(&mut self, end: usize) -> Result<()> {
        while self.offset() < end {
            if self.peek() == b'#' || FunctionKeyword::from_name(self.word()).is_some() {
                return Err(self.error("an alias or an ifunc has no attributes"));
            }
            self.skip()?;
        }
        Ok(())
    }

    /// From a global's linkage to its storage class, which only Windows heeds.
    fn check_prefix(&mut self, is_declaration: bool) -> Result<()> {
        let start = self.offset();
        let is_local = self.keyword(Linkage::from_keyword).is_some_and(Linkage::is_local);
        let is_dso_local = !self.eat_word("dso_preemptable") && self.eat_word("dso_local");
        let visibility = self.keyword(Visibility::from_keyword).unwrap_or(Visibility::Default);
        let suits = if self.eat_word("dllimport") {
            is_declaration && !is_dso_local && visibility == Visibility::Default
        } else {
            !self.eat_word("dllexport") || !is_local && visibility != Visibility::Hidden
        };
        if suits {
            Ok(())
        } else {
            Err(self.error_at(start, "this cannot be imported or exported so"))
        }
    }
}
