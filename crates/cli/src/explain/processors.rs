//! The answer to `-mcpu=help` and `-mattr=help`.

use seldag_driver::config::Config;

use super::example::{Result, chosen_targets};

const WIDTH: usize = 100;

/// The processors and the features of the target that the options name, or else of all.
pub(crate) fn list_processors(config: &Config) -> Result {
    let mut text = String::new();
    for target in chosen_targets(config)? {
        let name = target.architecture();
        text += &format!("Processors of {name}, for -mcpu, with their features:\n");
        text += &listing(&target.processors());
        text += &format!("\nFeatures of {name}, for -mattr, with those that they imply:\n");
        text += &listing(&target.features());
        text += "\n";
    }
    Ok(text + "`+NAME` turns a feature on and `-NAME` off, as in -mattr=+a,-b.\n")
}

/// Each name, with its words beside it on as many lines as they need.
fn listing(rows: &[(String, Vec<String>)]) -> String {
    let Some(width) = rows.iter().map(|(name, _)| name.len()).max() else {
        return "  none\n".into();
    };
    let mut text = String::new();
    for (name, words) in rows {
        let mut line = format!("  {name:width$} ");
        for word in words {
            if line.len() + word.len() >= WIDTH {
                text += &format!("{line}\n");
                line = " ".repeat(width + 3);
            }
            line += &format!(" {word}");
        }
        text += &format!("{}\n", line.trim_end());
    }
    text
}
