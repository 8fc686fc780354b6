//! The line table of a compile unit: its files, and a sequence of rows for each function.

use gimli::write::FileId;
use seldag_ir::Node;

use super::entries::UnitBuilder;
use super::files::{NO_NAME, checksum, file_name, line_string};
use super::function_info::{CodePosition, FunctionInfo};
use super::metadata::{Result, text};

impl UnitBuilder<'_> {
    pub(super) fn file(&mut self, node: Option<Node>) -> Result<FileId> {
        if let Some(&known) = node.and_then(|node| self.files.get(&node)) {
            return Ok(known);
        }
        let data = node.map(|node| self.module.node(node)).transpose()?;
        let lines = &mut self.unit.line_program;
        let directory = match data.as_ref().map_or(&[][..], |file| text(file, "directory")) {
            [] => lines.default_directory(),
            directory => lines.add_directory(line_string(self.dwarf, directory)),
        };
        let name = line_string(self.dwarf, data.as_ref().map_or(NO_NAME, file_name));
        let checksum = data.as_ref().and_then(checksum);
        let has_checksum = checksum.is_some();
        let file = lines.add_file(name, directory, checksum);
        if has_checksum {
            self.files_with_checksum.insert(file);
        }
        if let Some(node) = node {
            self.files.insert(node, file);
        }
        Ok(file)
    }

    pub(super) fn add_lines(&mut self, function: &FunctionInfo) -> Result {
        let mut base = function.point(0);
        let start = self.address(function, base);
        self.unit.line_program.begin_sequence(Some(start));
        let mut previous = None;
        for (number, next) in function.rows.iter().enumerate() {
            let source = next.source;
            let file = self.file(source.file)?;
            let offset = self.advance(function, number, &mut base);
            let is_new_line = previous != Some((file, source.line));
            previous = Some((file, source.line));
            let row = self.unit.line_program.row();
            row.address_offset = offset;
            row.file = file;
            row.line = source.line.into();
            row.column = source.column.into();
            row.discriminator = source.discriminator.into();
            row.is_statement = source.line != 0 && (is_new_line || next.ends_prologue);
            row.prologue_end = next.ends_prologue;
            self.unit.line_program.generate_row();
        }
        let end = self.advance(function, function.rows.len(), &mut base);
        self.unit.line_program.end_sequence(end);
        Ok(())
    }

    /// The distance of a row from `base`, the last address that the table has named. If that is not
    /// known yet, the table names the row's own address, which becomes the base.
    fn advance(&mut self, function: &FunctionInfo, row: usize, base: &mut CodePosition) -> u64 {
        let point = function.point(row);
        if let Some(distance) = base.distance(point) {
            return distance.into();
        }
        let previous = function.point(row.saturating_sub(1));
        let address = match previous.max_distance(point) {
            Some(distance) if distance <= u16::MAX.into() => {
                self.dwarf.line_step(function.symbol_at(previous), function.symbol_at(point))
            }
            _ => self.address(function, point),
        };
        self.unit.line_program.set_address(address);
        *base = point;
        0
    }
}
