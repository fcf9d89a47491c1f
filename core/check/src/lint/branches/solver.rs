//! Works back from what a condition should give to the inputs that may make it so.

use charthouse_value::Value;
use charthouse_value::semver::satisfies;
use rustc_hash::FxHashSet;
use serde_json::{Value as Json, json};

use super::draft::{Key, Path};
use super::watcher::{Decision, Mark, Operand, Term, Watcher};
use crate::lint::basics::utf8;

/// How many terms one question may visit, and how deep they may lie.
const MOST_VISITS: usize = 400;
const DEEPEST: usize = 40;
const STEPS_OF_A_VISIT: usize = 4;
const MOST_WISHES: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Want {
    True,
    False,
    Equal(Json),
    /// Anything else that is not empty.
    Unlike(Json),
    /// Of the same type as the example, or of another.
    Typed(Json, bool),
    Present(bool),
    /// A list of this length.
    Items(usize),
}

/// Each is one way that may do it. Only a render tells.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Wish {
    Value(Path, Want),
    KubeVersion(String),
    ApiVersion(String),
    Upgrade,
}

/// What a value was made from.
#[derive(Default)]
pub struct Sources {
    pub paths: Vec<Path>,
    pub has_lookup: bool,
}

pub struct Solver<'w, 'a, 'c> {
    watcher: &'w Watcher<'a, 'c>,
    /// The chart's own strings. Any other may come from the caller's values, and so be secret.
    literals: &'w FxHashSet<&'w [u8]>,
    visits: usize,
    depth: usize,
    skips_mixed_text: bool,
    wishes: Vec<Wish>,
}

impl Want {
    pub fn truth(holds: bool) -> Self {
        if holds { Self::True } else { Self::False }
    }

    /// Whether a boolean must be true to meet it.
    fn as_truth(&self) -> bool {
        let is_yes = |value: &Json| *value == true || value == "true";
        match self {
            Self::Equal(value) => is_yes(value),
            Self::Unlike(value) => !is_yes(value),
            other => *other != Self::False,
        }
    }
}

/// An example of what `kindOf` or `typeOf` names.
fn example_of_type(name: &str) -> Option<Json> {
    Some(match name {
        "string" => json!(""),
        "bool" => json!(true),
        "float64" | "int" | "int64" => json!(1),
        "invalid" | "<nil>" => Json::Null,
        _ if name.starts_with("map") => json!({}),
        _ if name == "slice" || name.starts_with("[]") => json!([]),
        _ => return None,
    })
}

/// The versions at and around each one that a range names.
fn versions_near(range: &str) -> Vec<String> {
    let words = range.split(|c: char| !c.is_ascii_digit() && c != '.' && c != '-');
    let numbers = |word: &str| word.split(['.', '-']).map_while(|part| part.parse().ok()).collect::<Vec<u32>>();
    let near = words.map(numbers).filter(|numbers| !numbers.is_empty()).flat_map(|numbers| {
        let [major, minor, patch] = [0, 1, 2].map(|index| numbers.get(index).copied().unwrap_or(0));
        let earlier = minor.checked_sub(1).map_or((major.saturating_sub(1), 0, 0), |minor| (major, minor, 0));
        [(major, minor, patch), earlier, (major, minor.saturating_add(1), 0), (major.saturating_add(1), 0, 0)]
    });
    near.map(|(major, minor, patch)| format!("{major}.{minor}.{patch}")).collect()
}

impl<'w, 'a, 'c> Solver<'w, 'a, 'c> {
    pub fn new(watcher: &'w Watcher<'a, 'c>, literals: &'w FxHashSet<&'w [u8]>) -> Self {
        Self { watcher, literals, visits: 0, depth: 0, skips_mixed_text: false, wishes: Vec::new() }
    }

    /// The likeliest ways first.
    pub fn reverse(&mut self, decision: &Decision<'a>) -> Vec<Wish> {
        self.wishes(decision.mark, &Want::truth(!decision.holds))
    }

    pub fn wishes(&mut self, mark: Mark, want: &Want) -> Vec<Wish> {
        self.visits = 0;
        self.solve(mark, want);
        std::mem::take(&mut self.wishes)
    }

    pub fn sources(&mut self, mark: Mark) -> Sources {
        let mut sources = Sources::default();
        self.visits = 0;
        self.trace(mark, &mut Vec::new(), &mut sources);
        sources
    }

    /// As [`Self::sources`], but of a template's text only if that is one value and no more.
    pub fn whole_sources(&mut self, mark: Mark) -> Sources {
        self.skips_mixed_text = true;
        let sources = self.sources(mark);
        self.skips_mixed_text = false;
        sources
    }

    fn within(&mut self, mark: Mark, visit: impl FnOnce(&mut Self, &'w Term<'a>)) {
        let may_go_on = self.visits < MOST_VISITS && self.depth < DEEPEST;
        if let Some(term) = self.watcher.term(mark).filter(|_| may_go_on && self.watcher.heap.affords(STEPS_OF_A_VISIT))
        {
            self.visits += 1;
            self.depth += 1;
            visit(self, term);
            self.depth -= 1;
        }
    }

    /// `keys` are read from the marked value, the last one first.
    fn trace(&mut self, mark: Mark, keys: &mut Path, sources: &mut Sources) {
        let watcher = self.watcher;
        self.within(mark, |solver, term| match term {
            Term::Values => {
                let path: Path = keys.iter().rev().cloned().collect();
                if !path.is_empty() && !sources.paths.contains(&path) {
                    sources.paths.push(path);
                }
            }
            Term::Entry { of, key } => {
                keys.push(match *key {
                    Value::Int(index, _) => Key::Index(index as usize),
                    _ => Key::Name(utf8(key.as_str().unwrap_or_default()).to_owned()),
                });
                solver.trace(*of, keys, sources);
                keys.pop();
            }
            Term::Call { name: "lookup", .. } => sources.has_lookup = true,
            Term::Call { name: "dict", arguments } if !keys.is_empty() => {
                let key = keys.pop();
                for pair in watcher.arguments[arguments.clone()].chunks_exact(2) {
                    if matches!(&key, Some(Key::Name(name)) if pair[0].value.as_str() == Some(name.as_bytes())) {
                        solver.trace(pair[1].mark, keys, sources);
                    }
                }
                keys.extend(key);
            }
            Term::Call { name, arguments } => {
                // These make a container of something else, so a key of the result is no key of the argument.
                let repacks = name.contains("plit") || matches!(*name, "keys" | "until" | "untilStep" | "urlParse");
                let wraps = matches!(*name, "list" | "tuple" | "pluck" | "values");
                let kept = if repacks { 0 } else { keys.len().saturating_sub(usize::from(wraps)) };
                let skipped = keys.split_off(kept);
                watcher.arguments[arguments.clone()].iter().rev().for_each(|it| solver.trace(it.mark, keys, sources));
                keys.extend(skipped);
            }
            Term::Text { prints, .. } if solver.skips_mixed_text && prints.len() > 1 => {}
            Term::Text { prints, .. } => {
                let prints = watcher.prints[prints.clone()].iter().take(MOST_VISITS);
                prints.for_each(|print| solver.trace(print.operand.mark, keys, sources));
            }
            Term::KubeVersion | Term::HasApi(_) | Term::Action => {}
        });
    }

    fn wish(&mut self, wish: Wish) {
        if self.wishes.len() < MOST_WISHES && !self.wishes.contains(&wish) {
            self.wishes.push(wish);
        }
    }

    fn solve(&mut self, mark: Mark, want: &Want) {
        let watcher = self.watcher;
        self.within(mark, |solver, term| match term {
            Term::Values => {}
            Term::Entry { .. } => {
                let mut sources = Sources::default();
                solver.trace(mark, &mut Vec::new(), &mut sources);
                sources.paths.into_iter().take(3).for_each(|path| solver.wish(Wish::Value(path, want.clone())));
            }
            Term::Call { name, arguments } => solver.solve_call(name, &watcher.arguments[arguments.clone()], want),
            Term::Text { decisions, prints } => {
                for print in watcher.prints[prints.clone()].iter().rev().take(4) {
                    let is_flag = matches!(print.operand.value, Value::Bool(_));
                    solver.solve_operand(
                        print.operand,
                        &if is_flag { Want::truth(want.as_truth()) } else { want.clone() },
                    );
                }
                for decision in watcher.decisions[decisions.clone()].iter().rev().take(MOST_WISHES) {
                    solver.solve(decision.mark, &Want::truth(!decision.holds));
                }
            }
            Term::KubeVersion => {
                let Want::Equal(value) = want else { return };
                let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                let version = if text.contains('.') { text } else { format!("1.{text}.0") };
                solver.wish(Wish::KubeVersion(version.trim_start_matches('v').to_owned()));
            }
            Term::HasApi(api) if want.as_truth() && solver.literals.contains(api) => {
                solver.wish(Wish::ApiVersion(utf8(api).to_owned()));
            }
            Term::HasApi(_) => {}
            Term::Action => solver.wish(Wish::Upgrade),
        });
    }

    /// Leaves an operand alone that is as wanted already.
    fn solve_operand(&mut self, operand: Operand<'a>, want: &Want) {
        if *want != Want::truth(operand.value.is_true()) {
            self.solve(operand.mark, want);
        }
    }

    fn constant(&self, value: Value<'a>) -> Option<Json> {
        Some(match value {
            Value::Nil => Json::Null,
            Value::Bool(flag) => flag.into(),
            Value::Str(text) if text.is_empty() || self.literals.contains(text) => utf8(text).into(),
            _ => return None,
        })
    }

    fn literal(&self, operand: Operand<'a>) -> Option<Json> {
        match operand.value {
            Value::Int(number, _) if operand.mark.is_constant() => Some(number.into()),
            Value::Float(number) if operand.mark.is_constant() => Some((number as i64).into()),
            Value::Bool(_) | Value::Nil | Value::Str(b"") if !operand.mark.is_constant() => None,
            value => self.constant(value),
        }
    }

    fn compare(&mut self, mark: Mark, constant: Json, is_equal: bool) {
        let want = match (super::draft::is_true(&constant), is_equal) {
            (false, false) => Want::True,
            (false, true) if constant.is_null() => Want::Present(false),
            (_, true) => Want::Equal(constant),
            (true, false) => Want::Unlike(constant),
        };
        self.solve(mark, &want);
    }

    fn solve_call(&mut self, name: &str, operands: &[Operand<'a>], want: &Want) {
        let holds = want.as_truth();
        match (name.strip_prefix("must").unwrap_or(name), operands) {
            ("lookup", _) => {}
            ("not" | "empty", [operand]) => self.solve(operand.mark, &Want::truth(!holds)),
            ("eq" | "ne" | "deepEqual", [first, others @ ..]) => {
                let is_equal = holds != (name == "ne");
                for (one, other) in others.iter().flat_map(|other| [(first, other), (other, first)]) {
                    match self.literal(*other) {
                        Some(constant) => self.compare(one.mark, constant, is_equal),
                        None if !other.mark.is_constant() => self.solve(one.mark, &Want::truth(!one.value.is_true())),
                        None => {}
                    }
                }
            }
            ("lt" | "le" | "gt" | "ge", [left, right]) => {
                let rises = name.starts_with('g') == holds;
                let is_strict = name.ends_with('t') == holds;
                for (one, other, rises) in [(left, right, rises), (right, left, !rises)] {
                    let bound = self.literal(*other).and_then(|it| it.as_i64().or_else(|| it.as_str()?.parse().ok()));
                    let step = i64::from(is_strict) * if rises { 1 } else { -1 };
                    let number = bound.map_or(if rises { 5 } else { 0 }, |bound| bound.saturating_add(step));
                    self.solve(one.mark, &Want::Equal(number.into()));
                }
            }
            ("contains" | "hasPrefix" | "hasSuffix" | "regexMatch" | "RegexMatch" | "regexFind", [part, whole]) => {
                for (one, other) in [(whole, part), (part, whole)] {
                    let Some(Json::String(mut text)) = self.literal(*other) else { continue };
                    if name.contains("egex") {
                        text = text.split('|').next().unwrap_or_default().replace(|c| "^$()\\*+?".contains(c), "");
                    }
                    self.compare(one.mark, text.into(), holds);
                }
            }
            ("has" | "Has", [item, list]) => {
                let items = if let Value::List(list) = list.value { list.iter().take(4).collect() } else { Vec::new() };
                for constant in items.into_iter().filter_map(|it| self.constant(it)).collect::<Vec<_>>() {
                    self.compare(item.mark, constant, holds);
                }
                let wanted = self.literal(*item).filter(|_| holds).map(|item| Want::Equal(json!([item])));
                self.solve(list.mark, &wanted.unwrap_or(Want::truth(holds)));
            }
            ("hasKey", [entry]) => self.solve(entry.mark, &Want::Present(holds)),
            ("kindIs" | "typeIs" | "typeIsLike", [kind, operand]) => {
                self.solve_type(operand.mark, utf8(kind.value.as_str().unwrap_or_default()), holds);
            }
            ("kindOf" | "typeOf", [operand]) => {
                if let Want::Equal(Json::String(kind)) | Want::Unlike(Json::String(kind)) = want {
                    self.solve_type(operand.mark, kind, matches!(want, Want::Equal(_)));
                }
            }
            ("semverCompare", [range, version]) => {
                let Some(Json::String(range)) = self.constant(range.value) else { return };
                let found = versions_near(&range).into_iter().find(|version| satisfies(&range, version) == holds);
                found.into_iter().for_each(|found| self.solve(version.mark, &Want::Equal(found.into())));
            }
            ("len", [operand]) => match want {
                Want::Equal(length) => match length.as_u64() {
                    Some(0) => self.solve(operand.mark, &Want::False),
                    Some(1) => {
                        self.solve(operand.mark, &if operand.value.is_true() { Want::Items(1) } else { Want::True })
                    }
                    Some(length @ ..=8) => self.solve(operand.mark, &Want::Items(length as usize)),
                    _ => {}
                },
                Want::Unlike(_) => self.solve(operand.mark, &Want::Items(2)),
                _ => self.solve(operand.mark, want),
            },
            ("until" | "untilStep", _) => {
                operands.iter().for_each(|it| self.solve(it.mark, &Want::Equal(json!(if holds { 2 } else { 0 }))));
            }
            ("ternary", [yes, no, condition]) => {
                self.solve(condition.mark, &Want::truth(!condition.value.is_true()));
                self.solve_operand(if condition.value.is_true() { *yes } else { *no }, want);
            }
            ("upper" | "title", [operand]) => match want {
                Want::Equal(Json::String(text)) => self.solve(operand.mark, &Want::Equal(text.to_lowercase().into())),
                _ => self.solve(operand.mark, want),
            },
            // The last argument is the one that a pipeline hands on.
            _ => operands.iter().rev().for_each(|&operand| self.solve_operand(operand, want)),
        }
    }

    fn solve_type(&mut self, mark: Mark, kind: &str, holds: bool) {
        match example_of_type(kind) {
            Some(Json::Null) => self.solve(mark, &Want::Present(!holds)),
            Some(example) => self.solve(mark, &Want::Typed(example, holds)),
            None => {}
        }
    }
}
