//! Reads and rewrites the archives that rustc makes: rlibs and static libraries.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::Path;

use ar_archive_writer::{ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember};
use object::read::archive::ArchiveFile;
use object::{ReadCache, ReadRef};

use crate::embedded_bitcode;
use crate::generator::{Failure, Generator, is_bitcode};
use crate::system::{self, Context};

pub struct Member<'a> {
    pub name: String,
    pub bytes: Cow<'a, [u8]>,
}

impl Member<'_> {
    /// Whether rustc has made it from Rust code, as opposed to metadata or a bundled C object.
    pub fn is_rust_code(&self) -> bool {
        self.name.ends_with(".rcgu.o") || self.name.ends_with(".rcgu.dwo")
    }
}

/// The members of the archive at `path`, which holds `bytes`.
pub fn members<'a>(bytes: &'a [u8], path: &Path) -> io::Result<Vec<Member<'a>>> {
    let mut members = Vec::new();
    for member in ArchiveFile::parse(bytes).context("read", path)?.members() {
        let member = member.context("read", path)?;
        let name = String::from_utf8_lossy(member.name()).into_owned();
        members.push(Member { name, bytes: member.data(bytes).context("read", path)?.into() });
    }
    Ok(members)
}

/// Reads only the start of each member, since most archives of a link have none.
pub fn has_bitcode(path: &Path) -> io::Result<bool> {
    let file = ReadCache::new(File::open(path).context("read", path)?);
    for member in ArchiveFile::parse(&file).context("read", path)?.members() {
        let (start, _) = member.context("read", path)?.file_range();
        if (&file).read_bytes_at(start, 4).is_ok_and(is_bitcode) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Writes or replaces an archive in one step, with a table of its symbols.
pub fn write(path: &Path, members: Vec<Member>) -> io::Result<()> {
    let members: Vec<_> = members
        .into_iter()
        .map(|member| NewArchiveMember::new(member.bytes, &DEFAULT_OBJECT_READER, member.name))
        .collect();
    let staged = path.with_added_extension("new");
    let mut file = BufWriter::new(File::create(&staged).context("write", path)?);
    ar_archive_writer::write_archive_to_stream(&mut file, &members, ArchiveKind::Gnu, false, None)
        .context("write", path)?;
    file.into_inner().context("write", path)?;
    fs::rename(staged, path).context("write", path)
}

/// Copies the archive `from` to `to`, with an object in place of each module of bitcode. An rlib
/// that is compiled in place also gets its `.dwo` files, for later links to pack.
pub fn compile(
    generator: &Generator,
    from: &Path,
    to: &Path,
    keeps_bitcode: bool,
) -> Result<(), Failure> {
    let bytes = system::read(from)?;
    let mut members = members(&bytes, from)?;
    let modules: Vec<&[u8]> =
        members.iter().map(|member| &*member.bytes).filter(|it| is_bitcode(it)).collect();
    let objects = generator.compile(&modules)?;
    let mut dwo_files = Vec::new();
    if let Some(split) = &generator.split
        && from == to
        && to.extension().is_some_and(|extension| extension == "rlib")
    {
        for module in modules {
            let file = split.file_of(module)?;
            dwo_files.push(Member { name: file.name, bytes: system::read(&file.staged)?.into() });
        }
    }
    let places = members.iter_mut().filter(|member| is_bitcode(&member.bytes));
    for (member, mut object) in places.zip(objects) {
        if keeps_bitcode {
            embedded_bitcode::add(&mut object, &member.bytes)?;
        }
        member.bytes = object.into();
    }
    members.extend(dwo_files);
    Ok(write(to, members)?)
}
