//! Writes changes as a unified diff of the objects' YAML, with sorted keys and no comments.

use std::ops::Range;

use charthouse_model::{DiffOptions, Error, ErrorCode, ObjectDiff, Result};
use charthouse_template::Pattern;
use charthouse_value::{Allowance, Value, yaml};
use serde_json::Value as Json;
use similar::{DiffTag, group_diff_ops};

use super::align::Aligner;
use super::long_lines;
use super::notes::{printable, title};

pub struct Writer<'w> {
    aligner: &'w Aligner,
    /// Apart, so that long lines do not use up the search for the lines that differ.
    word_aligner: Aligner,
    allowance: Allowance,
    context: u32,
    suppressed_lines: Vec<Pattern>,
}

impl<'w> Writer<'w> {
    pub fn new(aligner: &'w Aligner, allowance: Allowance, options: &DiffOptions) -> Result<Self> {
        let compile = |text: &String| {
            Pattern::new(&allowance.heap(), text.as_bytes()).map_err(|fault| {
                let why = Error::from(fault).message;
                Error::new(ErrorCode::InvalidRequest, format!("{text:?} cannot choose the lines to suppress: {why}"))
            })
        };
        let suppressed_lines = options.suppress_lines.iter().map(compile).collect::<Result<_>>()?;
        Ok(Self { aligner, word_aligner: Aligner::default(), allowance, context: options.context, suppressed_lines })
    }

    fn shown_lines<'y>(&mut self, yaml: &'y str) -> Result<Vec<&'y str>> {
        let heap = self.allowance.heap();
        let mut lines = Vec::new();
        'lines: for line in yaml.split_inclusive('\n') {
            for pattern in &self.suppressed_lines {
                if pattern.is_found_in(&heap, line.trim_end_matches('\n').as_bytes())? {
                    continue 'lines;
                }
            }
            lines.push(line);
        }
        self.allowance.settle(&heap, 0);
        Ok(lines)
    }

    pub fn hunks(&mut self, change: &ObjectDiff, old: Option<&Json>, new: Option<&Json>) -> Result<String> {
        let name = if change.source.is_empty() { title(change) } else { printable(&change.source) };
        let [from, to] = [old, new].map(|side| if side.is_some() { &name } else { "/dev/null" });
        let mut text = format!("--- {from}\n+++ {to}\n");
        let old = to_yaml(old, &mut self.allowance)?;
        let new = to_yaml(new, &mut self.allowance)?;
        let old = self.shown_lines(&old)?;
        let new = self.shown_lines(&new)?;
        let context = (self.context as usize).min(old.len() + new.len());
        for hunk in group_diff_ops(self.aligner.edits(&old, &new), context) {
            let (Some(first), Some(last)) = (hunk.first(), hunk.last()) else { continue };
            let before = span(first.old_range().start..last.old_range().end);
            text += &format!("@@ -{before} +{} @@\n", span(first.new_range().start..last.new_range().end));
            for edit in &hunk {
                let old = &old[edit.old_range()];
                let new = &new[edit.new_range()];
                if edit.tag() == DiffTag::Equal {
                    old.iter().for_each(|line| text.extend([" ", &long_lines::shortened(line)]));
                    continue;
                }
                for (sign, lines) in ["-", "+"].iter().zip(long_lines::around_changes(&self.word_aligner, old, new)) {
                    lines.iter().for_each(|line| text.extend([*sign, line]));
                }
            }
        }
        Ok(text)
    }
}

/// An empty range is named by the line before it.
fn span(lines: Range<usize>) -> String {
    format!("{},{}", lines.start + usize::from(!lines.is_empty()), lines.len())
}

fn to_yaml(content: Option<&Json>, allowance: &mut Allowance) -> Result<String> {
    let heap = allowance.heap();
    let mut text = Vec::new();
    if let Some(content) = content {
        yaml::write_pretty(&heap, &mut text, Value::from_json_object(&heap, content)?)?;
    }
    allowance.settle(&heap, 0);
    Ok(String::from_utf8_lossy(&text).into_owned())
}
