//! Adds a first stage to a recording: the lines of source that its IR came from.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use rustc_hash::FxHashMap;
use seldag_driver::record::{RecordedRow, RecordedStage, Recording};
use seldag_driver::source::SourceFiles;

/// Lines that made no code are shown too, unless more than this many come in a row.
const MAX_GAP: usize = 40;

/// Tells whether any of the source can be read. Without debug information, nothing is added.
pub(super) fn add_source(recording: &mut Recording, files: &mut SourceFiles) -> bool {
    // The function's own file comes first.
    let own = recording.rows[0].sources.first().map(|place| place.path.clone());
    let mut wanted = BTreeMap::<(bool, PathBuf), (String, BTreeSet<usize>)>::new();
    for place in recording.rows.iter().flat_map(|row| &row.sources) {
        let key = (Some(&place.path) != own.as_ref(), place.path.clone());
        let (_, lines) = wanted.entry(key).or_insert_with(|| (place.name.clone(), BTreeSet::new()));
        lines.insert(place.line);
    }

    let mut groups = Vec::new();
    let mut rows = FxHashMap::default();
    let mut is_readable = false;
    for ((_, path), (name, lines)) in wanted {
        let mut heading = name;
        match files.line(&path, 1) {
            Some(_) => is_readable = true,
            None => heading = format!("cannot read {}", path.display()),
        }
        for run in Vec::from_iter(lines).chunk_by(|line, next| next - line <= MAX_GAP + 1) {
            let first = recording.rows.len();
            // A closing brace often has no code of its own.
            let mut last = run[run.len() - 1];
            while files.line(&path, last + 1).is_some_and(|line| line.trim() == "}") {
                last += 1;
            }
            for number in run[0]..=last {
                let text = format!("{number:4}  {}", files.line(&path, number).unwrap_or_default());
                rows.insert((path.clone(), number), recording.rows.len());
                recording.rows.push(RecordedRow { text, ..RecordedRow::default() });
            }
            groups.push((heading.clone(), first..recording.rows.len()));
        }
    }

    for row in &mut recording.rows {
        for place in std::mem::take(&mut row.sources) {
            row.parents.push(rows[&(place.path, place.line)]);
        }
    }
    if !groups.is_empty() {
        recording.stages.insert(0, RecordedStage { title: "Source".into(), is_dag: false, groups });
    }
    is_readable
}
