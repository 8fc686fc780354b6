//! Gives each section its offset in the image.
//!
//! Constants share their pages with the code, so that a small module takes one page and one change
//! of protection.

use std::ops::Range;

use object::elf;
use rustc_hash::FxHashMap;

use crate::input::{Home, Input, Result, Section, shown};

/// The unit in which memory is protected.
pub const PAGE_BYTES: u64 = 4096;
/// How far code reaches.
const MAX_IMAGE_BYTES: u64 = 1 << 31;
/// That of a constructor that states none, which runs after all that do.
const LAST_PRIORITY: u32 = 1 << 16;
/// An unwinder reads records until it finds a length of zero.
const TERMINATOR_BYTES: u64 = 4;

/// The memory that an image needs.
#[derive(Clone, Debug, Default)]
pub struct Shape {
    /// The bytes of all of it.
    pub size: u64,
    /// What its address must be a multiple of.
    pub align: u64,
    /// The offset from which it is executable. What lies before that is writable.
    pub code_start: u64,
    /// The bytes that each thread's variables start as.
    pub thread_image: Range<u64>,
    /// What each thread's copy of those must be aligned to.
    pub thread_align: u64,
}

/// The parts of an image, in their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Part {
    Variables,
    Code,
    Constants,
    Constructors,
    Destructors,
    UnwindTables,
    ThreadImage,
}

pub(crate) struct PlacedSection<'a> {
    pub(crate) part: Part,
    pub(crate) name: &'a [u8],
    pub(crate) range: Range<u64>,
}

#[derive(Default)]
pub(crate) struct Layout<'a> {
    pub(crate) shape: Shape,
    /// The offset of each section of each object, if it is loaded.
    pub(crate) offsets: Vec<Vec<Option<u64>>>,
    /// The loaded sections in their order. Those of one name are neighbours.
    pub(crate) sections: Vec<PlacedSection<'a>>,
    pub(crate) commons: FxHashMap<&'a [u8], u64>,
}

impl<'a> Layout<'a> {
    pub(crate) fn new(inputs: &[Input<'a>]) -> Result<Self> {
        let mut layout = Self::default();
        layout.shape.align = PAGE_BYTES;
        layout.shape.thread_align = 1;
        let mut order = Vec::new();
        for (object, input) in inputs.iter().enumerate() {
            layout.offsets.push(vec![None; input.sections.len()]);
            for (index, section) in input.sections.iter().enumerate() {
                let Some(part) = part_of(section)? else { continue };
                order.push((part, priority(part, section.name), section.name, object, index));
                if part == Part::ThreadImage {
                    layout.shape.thread_align = layout.shape.thread_align.max(section.align);
                }
            }
        }
        order.sort_unstable();

        layout.place_commons(inputs)?;
        let mut code_start = None;
        let mut thread_start = None;
        for (part, _, name, object, index) in order {
            if part >= Part::Code && code_start.is_none() {
                code_start = Some(layout.reserve(0, PAGE_BYTES)?);
            }
            if part == Part::ThreadImage && thread_start.is_none() {
                thread_start = Some(layout.reserve(0, layout.shape.thread_align)?);
            }
            let section = &inputs[object].sections[index];
            let offset = layout.reserve(section.size, section.align)?;
            if part == Part::UnwindTables {
                layout.reserve(TERMINATOR_BYTES, 1)?;
            }
            layout.offsets[object][index] = Some(offset);
            layout.sections.push(PlacedSection {
                part,
                name,
                range: offset..offset + section.size,
            });
        }
        layout.shape.thread_image = thread_start.map_or(0..0, |start| start..layout.shape.size);
        layout.shape.code_start = match code_start {
            Some(start) => start,
            None => layout.reserve(0, PAGE_BYTES)?,
        };
        Ok(layout)
    }

    /// Common symbols of one name share the room that the largest needs.
    fn place_commons(&mut self, inputs: &[Input<'a>]) -> Result<()> {
        let mut needs = FxHashMap::<&[u8], (u64, u64)>::default();
        for symbol in inputs.iter().flat_map(|input| &input.symbols) {
            if symbol.home == Home::Common {
                let (size, align) = needs.entry(symbol.name).or_insert((1, 1));
                *size = symbol.size.max(*size);
                *align = symbol.value.max(*align);
            }
        }
        for (name, (size, align)) in needs {
            let offset = self.reserve(size, align)?;
            self.commons.insert(name, offset);
        }
        Ok(())
    }

    /// Adds room at the end of the image, and gives its offset.
    pub(crate) fn reserve(&mut self, size: u64, align: u64) -> Result<u64> {
        if !align.is_power_of_two() {
            return Err(format!("the alignment {align} is not a power of two"));
        }
        let offset = self.shape.size.next_multiple_of(align);
        if offset.saturating_add(size).max(align) >= MAX_IMAGE_BYTES {
            return Err("the code and the variables are past the JIT's limit of 2 GiB".into());
        }
        self.shape.size = offset + size;
        self.shape.align = self.shape.align.max(align);
        Ok(offset)
    }

    /// All the sections of one name.
    pub(crate) fn extent(&self, name: &[u8]) -> Option<Range<u64>> {
        let first = self.sections.iter().find(|section| section.name == name)?;
        let last = self.sections.iter().rfind(|section| section.name == name)?;
        Some(first.range.start..last.range.end)
    }
}

/// Nothing for a section that is not loaded.
fn part_of(section: &Section) -> Result<Option<Part>> {
    let name = section.name;
    let is_executable = section.has(elf::SHF_EXECINSTR);
    if name == b".note.GNU-stack" && is_executable {
        return Err("the object asks for an executable stack, which the JIT does not give".into());
    }
    if !section.has(elf::SHF_ALLOC) {
        return Ok(None);
    }
    if is_executable && section.has(elf::SHF_WRITE) {
        return Err(format!("the section {} is both writable and executable", shown(name)));
    }
    let is_named = |stem: &[u8]| matches!(name.strip_prefix(stem), Some([] | [b'.', ..]));
    if is_named(b".ctors") || is_named(b".dtors") || section.kind == elf::SHT_PREINIT_ARRAY {
        return Err(format!("the JIT does not run {}; use `.init_array`", shown(name)));
    }
    Ok(Some(match section.kind {
        elf::SHT_INIT_ARRAY => Part::Constructors,
        elf::SHT_FINI_ARRAY => Part::Destructors,
        _ if section.has(elf::SHF_TLS) => Part::ThreadImage,
        _ if name == b".eh_frame" => Part::UnwindTables,
        _ if is_executable => Part::Code,
        // That one is written only by relocations.
        _ if section.has(elf::SHF_WRITE) && !is_named(b".data.rel.ro") => Part::Variables,
        _ => Part::Constants,
    }))
}

/// The number that ends a name such as `.init_array.101`.
fn priority(part: Part, name: &[u8]) -> u32 {
    if !matches!(part, Part::Constructors | Part::Destructors) {
        return LAST_PRIORITY;
    }
    let suffix = str::from_utf8(name).unwrap_or_default().rsplit('.').next();
    suffix.and_then(|digits| digits.parse().ok()).unwrap_or(LAST_PRIORITY)
}
