//! An error for the user: what is wrong, and in which file, function and line.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

/// How many bytes of a source line are kept after the fault. The renderer cuts what comes before
/// it.
const CONTEXT_BYTES: usize = 120;

/// Why an input was refused. It is one pointer wide, so a `Result` stays cheap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Details {
    message: String,
    file: Option<String>,
    function: Option<String>,
    block: Option<String>,
    place: Option<SourceExcerpt>,
    is_warning: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct SourceExcerpt {
    line: usize,
    column: usize,
    excerpt: String,
    /// Where in the excerpt the fault is.
    offset: usize,
}

impl Diagnostic {
    /// An error that has no place yet.
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details { message: message.into(), ..Details::default() }))
    }

    /// Names the file, unless one is named already.
    pub fn in_file(mut self, file: impl Into<String>) -> Self {
        self.0.file.get_or_insert_with(|| file.into());
        self
    }

    /// Names the function, unless one is named already.
    pub fn in_function(mut self, name: impl AsRef<[u8]>) -> Self {
        self.0.function.get_or_insert_with(|| String::from_utf8_lossy(name.as_ref()).into_owned());
        self
    }

    /// Names the block, as in `%loop`, unless one is named already.
    pub fn in_block(mut self, name: impl Into<String>) -> Self {
        self.0.block.get_or_insert_with(|| name.into());
        self
    }

    /// Points at byte `offset` of `source`.
    pub fn at(mut self, source: &[u8], offset: usize) -> Self {
        let (before, after) = source.split_at(offset.min(source.len()));
        let line = before.iter().filter(|&&byte| byte == b'\n').count() + 1;
        let before = before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        let after = after.split(|&byte| byte == b'\n' || byte == b'\r').next().unwrap_or_default();
        let mut excerpt = String::from_utf8_lossy(before).into_owned();
        let column = excerpt.chars().count() + 1;
        let offset = excerpt.len();
        excerpt += &String::from_utf8_lossy(&after[..after.len().min(CONTEXT_BYTES)]);
        if after.len() > CONTEXT_BYTES {
            excerpt += "...";
        }
        self.0.place = Some(SourceExcerpt { line, column, excerpt, offset });
        self
    }

    /// Makes it print as a warning.
    #[doc(hidden)]
    pub fn into_warning(mut self) -> Self {
        self.0.is_warning = true;
        self
    }

    /// What is wrong, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The name of the input.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The function that holds the fault.
    pub fn function(&self) -> Option<&str> {
        self.0.function.as_deref()
    }

    /// The block that holds the fault, such as `%loop`.
    pub fn block(&self) -> Option<&str> {
        self.0.block.as_deref()
    }

    /// The line and the column, both from one.
    pub fn line_and_column(&self) -> Option<(usize, usize)> {
        self.0.place.as_ref().map(|place| (place.line, place.column))
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { message, file, function, block, place, is_warning } = &*self.0;
        let mut title = match function {
            Some(name) => format!("in function `{name}`: {message}"),
            None => message.clone(),
        };
        if let Some(name) = block {
            title += &format!(" (in block `{name}`)");
        }
        let level = if *is_warning { Level::WARNING } else { Level::ERROR };
        let group = Group::with_title(level.primary_title(title));
        let group = match (place, file) {
            (Some(place), _) => {
                let snippet =
                    Snippet::source(&place.excerpt).line_start(place.line).path(file.as_deref());
                let caret = AnnotationKind::Primary.span(place.offset..place.offset);
                group.element(snippet.annotation(caret))
            }
            (None, Some(file)) => group.element(Origin::path(file)),
            (None, None) => group,
        };
        out.write_str(&Renderer::plain().render(&[group]))
    }
}

impl std::error::Error for Diagnostic {}
