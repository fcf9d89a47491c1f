//! Finds the templates and documents that an assertion applies to.

use charthouse_model::nearest;

use super::{Judge, Selector};
use crate::output::Output;
use crate::suite::Test;
use crate::yaml::Node;

#[derive(Clone, Copy, PartialEq)]
pub enum AssertionVerdict {
    Passed,
    Failed,
    Skipped,
}

/// Documents, each with its index in its template's output.
pub type Selected<'o> = Vec<(usize, Node<'o>)>;

impl<'j, 'o> Judge<'j, 'o> {
    /// `templates` are sorted, and have their full paths.
    pub fn apply(&mut self, test: &'j Test<'j>, templates: &[&'o str], output: &Output<'o>) -> AssertionVerdict {
        let all = templates.iter().map(|&name| (name, output.documents(name).unwrap_or_default()));
        let all = all.map(|(name, documents)| (name, documents.iter().copied().enumerate().collect())).collect();
        // A test's index wins over an assertion's, but its selector does not.
        let selector = self.assertion.selector.as_ref().or(test.selector.as_ref());
        let index = test.document_index.or(self.assertion.document_index).filter(|&index| index != -1);
        let selected = match (selector.filter(|selector| !selector.path.text.is_empty()), index) {
            (Some(selector), _) => self.by_selector(selector, all),
            (None, Some(index)) => self.by_index(index, all),
            (None, None) => Some(all),
        };
        match selected.as_deref() {
            None => {}
            Some([]) if test.selector.as_ref().is_some_and(|selector| selector.skips_empty) => {
                return AssertionVerdict::Skipped;
            }
            Some([]) => self.judge_template(None, &Vec::new(), output),
            Some(all) => all.iter().for_each(|(name, documents)| self.judge_template(Some(name), documents, output)),
        }
        if self.findings.is_empty() { AssertionVerdict::Passed } else { AssertionVerdict::Failed }
    }

    fn judge_template(&mut self, name: Option<&'o str>, selected: &Selected<'o>, output: &Output<'o>) {
        self.template = name;
        self.document = None;
        self.path = None;
        let documents = name.map_or(Some(&[][..]), |name| output.documents(name));
        match (self.assertion.expects_failure, output.failure()) {
            (true, None) => self.fail("Expected the chart to fail, but it renders", None),
            (false, Some(text)) => self.record("The chart does not render".into(), [None, Some(text.into())], None),
            (false, None) if documents.is_none() => {
                let meant = nearest(name.unwrap_or_default(), output.templates.iter().copied());
                let advice = meant.map(|meant| format!("; did you mean {meant}?")).unwrap_or_default();
                self.fail(format!("The template does not exist, or the suite does not select it{advice}"), None);
            }
            _ => self.judge_documents(documents.unwrap_or_default().len(), selected, output),
        }
    }

    fn by_index(&mut self, index: i64, mut all: Vec<(&'o str, Selected<'o>)>) -> Option<Vec<(&'o str, Selected<'o>)>> {
        for (name, documents) in &mut all {
            let count = documents.len();
            documents.retain(|&(at, _)| at as i64 == index);
            if documents.is_empty() {
                self.template = Some(name);
                self.fail(format!("The document index {index} is out of range: the template wrote {count}"), None);
                return None;
            }
        }
        Some(all)
    }

    fn by_selector(
        &mut self,
        selector: &'j Selector<'j>,
        all: Vec<(&'o str, Selected<'o>)>,
    ) -> Option<Vec<(&'o str, Selected<'o>)>> {
        self.path = Some(selector.path.text);
        let mut selected = Vec::new();
        let mut seen = Vec::new();
        let mut count = 0;
        for (name, documents) in all {
            let mut matching = Vec::new();
            for (index, document) in documents {
                let values = self.find(&selector.path, document)?.nodes;
                if values.iter().any(|&value| selector.value.is_null() || selector.value.equals(value)) {
                    matching.push((index, document));
                }
                seen.extend(values);
            }
            count += matching.len();
            selected.extend((!matching.is_empty()).then_some((name, matching)));
        }
        let message = match count {
            0 if !selector.skips_empty => "Expected `documentSelector` to find a document with".to_owned(),
            2.. if !selector.matches_many => {
                format!("Expected `documentSelector` without `matchMany` to find one document, not {count}, with")
            }
            _ => return Some(selected),
        };
        let expected = if selector.value.is_null() { "any value".to_owned() } else { self.show(selector.value) };
        let actual = self.show(Node::new(crate::yaml::Data::List(&seen)));
        self.record(message, [Some(expected), Some(actual)], None);
        None
    }
}
