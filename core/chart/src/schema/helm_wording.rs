//! Violations as Helm's validator lists them, which the unit tests of charts match. Unlike ours, it quotes values.

use std::cmp::Ordering::Less;

use charthouse_value::format::quoted;
use charthouse_value::{Depth, Dict, Heap, Outcome, Value, json};

use super::data::{self, Types};
use super::evaluate::{meets, obeys};
use super::program::{Measure, NOTHING, NodeId, Program, Properties, Rule};

struct Complaint {
    /// A JSON pointer.
    at: String,
    text: String,
    causes: Vec<Complaint>,
    /// Whether it only gathers the complaints of one schema, and no `$ref` leads there.
    is_group: bool,
}

/// Where a complaint has no cause but a group, Helm lists what is in the group.
fn unwrapped(mut complaints: Vec<Complaint>) -> Vec<Complaint> {
    match &mut complaints[..] {
        [only] if only.is_group => std::mem::take(&mut only.causes),
        _ => complaints,
    }
}

/// The text of a complaint that only gathers others.
const GROUP: &str = "validation failed";

pub fn report<'a>(program: &Program, heap: &'a Heap, values: Value<'a>) -> Outcome<String> {
    fn write(complaints: &[Complaint], indent: &str, out: &mut String) {
        for Complaint { at, text, causes, .. } in complaints {
            out.extend([indent, "- at ", &quote(at.as_bytes()), ": ", text, "\n"]);
            write(causes, &format!("{indent}  "), out);
        }
    }
    let mut out = String::new();
    let root = Subject { program, value: values, at: String::new(), depth: heap.depth() };
    write(&unwrapped(root.against(program.root)?), "", &mut out);
    Ok(out)
}

/// A value and its place.
struct Subject<'p, 'a> {
    program: &'p Program,
    value: Value<'a>,
    at: String,
    depth: Depth<'a>,
}

impl<'a> Subject<'_, 'a> {
    fn complaint(&self, text: impl Into<String>, causes: Vec<Complaint>) -> Complaint {
        Complaint { at: self.at.clone(), text: text.into(), causes, is_group: false }
    }

    fn against(&self, id: NodeId) -> Outcome<Vec<Complaint>> {
        let (heap, node) = (self.depth.heap(), &self.program.nodes[id]);
        if meets(self.program, heap, id, self.value)? {
            return Ok(Vec::new());
        }
        heap.account(size_of::<Complaint>() + self.at.len());
        let only = |text: String| Ok(vec![self.complaint(text, Vec::new())]);
        let found = Types::of(self.value);
        if id == NOTHING {
            return only("false schema".into());
        }
        if let Some(wanted) = node.types.filter(|wanted| !wanted.overlaps(found)) {
            let wanted = wanted.names().collect::<Vec<_>>().join(" or ");
            return only(format!("got {}, want {wanted}", found.names().next().unwrap_or_default()));
        }
        let mut rules: Vec<&Rule> = node.rules.iter().collect();
        rules.sort_by_cached_key(|rule| rank(rule));
        let mut complaints = Vec::new();
        for rule in rules {
            // What other rules have evaluated is not known here, so such a rule is blamed only if no other is.
            let is_last_resort = matches!(rule, Rule::UnevaluatedItems(_) | Rule::UnevaluatedProperties(_));
            if (is_last_resort && !complaints.is_empty()) || obeys(self.program, heap, rule, self.value)? {
                continue;
            }
            self.explain(rule, &mut complaints)?;
            if matches!(rule, Rule::OneOfValues(_) | Rule::Format(_)) {
                break;
            }
        }
        Ok(complaints)
    }

    /// The complaints of a schema about this value, or about its child, as one.
    fn grouped(&self, id: NodeId, child: Option<(&[u8], Value<'a>)>) -> Outcome<Option<Complaint>> {
        let step = |key| String::from_utf8_lossy(key).replace('~', "~0").replace('/', "~1");
        let at = child.map_or_else(|| self.at.clone(), |(key, _)| format!("{}/{}", self.at, step(key)));
        let value = child.map_or(self.value, |(_, value)| value);
        let subject = Subject { program: self.program, value, at, depth: self.depth.descend(1)? };
        let mut complaints = subject.against(id)?;
        Ok(if complaints.len() > 1 {
            Some(Complaint { is_group: true, ..subject.complaint(GROUP, complaints) })
        } else {
            complaints.pop()
        })
    }

    fn each_grouped(&self, nodes: &[NodeId]) -> Outcome<Vec<Complaint>> {
        nodes.iter().filter_map(|&node| self.grouped(node, None).transpose()).collect()
    }

    /// Adds the complaints of a rule that the value breaks.
    fn explain(&self, rule: &Rule, complaints: &mut Vec<Complaint>) -> Outcome<()> {
        let (program, heap) = (self.program, self.depth.heap());
        match (rule, self.value) {
            (Rule::Also(node) | Rule::RecursiveRef(node) | Rule::DynamicRef { fallback: node, .. }, _) => {
                complaints.extend(self.grouped(*node, None)?.map(|found| Complaint { is_group: false, ..found }));
            }
            (Rule::Dependent { node, .. }, _) => complaints.extend(self.grouped(*node, None)?),
            (Rule::If { condition, then, otherwise }, value) => {
                let branch = if meets(program, heap, *condition, value)? { then } else { otherwise };
                complaints.extend(self.grouped(*branch, None)?);
            }
            (Rule::PartOfAll(node), _) => {
                let (text, causes) = ("'allOf' failed", self.each_grouped(&[*node])?);
                match complaints.last_mut().filter(|last| last.text == text && last.at == self.at) {
                    Some(last) => last.causes.extend(causes),
                    None => complaints.push(self.complaint(text, causes)),
                }
            }
            (Rule::AnyOf(nodes), _) => complaints.push(self.complaint("'anyOf' failed", self.each_grouped(nodes)?)),
            (Rule::OneOf(nodes), value) => {
                let mut met = (0..nodes.len()).filter(|&at| meets(program, heap, nodes[at], value) == Ok(true));
                complaints.push(match met.next().zip(met.next()) {
                    Some((first, second)) => {
                        self.complaint(format!("'oneOf' failed, subschemas {first}, {second} matched"), Vec::new())
                    }
                    None => self.complaint("'oneOf' failed, none matched", self.each_grouped(nodes)?),
                });
            }
            (Rule::Properties(properties), Value::Map(map)) => self.explain_keys(properties, map.dict, complaints)?,
            (Rule::Items { first, rest }, Value::List(list)) => {
                for (index, item) in list.iter().enumerate() {
                    let Some(node) = first.get(index).copied().or(*rest) else { break };
                    complaints.extend(self.grouped(node, Some((index.to_string().as_bytes(), item)))?);
                }
            }
            (Rule::PropertyNames(node), Value::Map(map)) => {
                for (key, _) in map.dict.sorted() {
                    let name = Subject { program, value: Value::Str(key), at: String::new(), depth: self.depth };
                    let causes = name.against(*node)?;
                    if !causes.is_empty() {
                        complaints.push(self.complaint(format!("invalid propertyName {}", quote(key)), causes));
                    }
                }
            }
            (Rule::Contains { node, fewest: 1, most: usize::MAX, .. }, Value::List(list)) => {
                let mut causes = Vec::new();
                for (index, item) in list.iter().enumerate() {
                    causes.extend(self.grouped(*node, Some((index.to_string().as_bytes(), item)))?);
                }
                complaints.push(self.complaint("no items match contains schema", causes));
            }
            _ => complaints.push(self.complaint(self.demand(rule)?, Vec::new())),
        }
        Ok(())
    }

    fn explain_keys(&self, rules: &Properties, map: &Dict<'a>, complaints: &mut Vec<Complaint>) -> Outcome<()> {
        let mut forbidden = Vec::new();
        // Helm goes through the keys in any order.
        for (key, child) in map.sorted() {
            let mut nodes = Vec::from_iter(rules.named.get(key).copied());
            for &(pattern, node) in &rules.matching {
                nodes.extend(self.program.patterns[pattern].0.is_found_in(self.depth.heap(), key)?.then_some(node));
            }
            match rules.others.filter(|_| nodes.is_empty()) {
                Some(NOTHING) => forbidden.push(quote(key)),
                others => nodes.extend(others),
            }
            for node in nodes {
                complaints.extend(self.grouped(node, Some((key, child)))?);
            }
        }
        if !forbidden.is_empty() {
            let text = format!("additional properties {} not allowed", forbidden.join(", "));
            complaints.push(self.complaint(text, Vec::new()));
        }
        Ok(())
    }

    /// Of a rule that applies no further schema.
    fn demand(&self, rule: &Rule) -> Outcome<String> {
        let heap = self.depth.heap();
        let got_and_wanted =
            |keyword: &str, got, wanted| format!("{keyword}: got {}, want {}", number(got), number(wanted));
        Ok(match (rule, self.value) {
            (Rule::OneOfValues(allowed), _) => {
                let shown = allowed.iter().map(|text| match (text.first(), json::read(heap, heap.bytes(text))) {
                    (Some(b'[' | b'{'), _) => None,
                    (_, Ok(Value::Str(text))) => Some(quote(text)),
                    (_, Ok(Value::Nil)) => Some("<nil>".into()),
                    _ => Some(String::from_utf8_lossy(text).into_owned()),
                });
                match shown.collect::<Option<Vec<_>>>().as_deref() {
                    None => "'enum' failed".into(),
                    Some([only]) => format!("value must be {only}"),
                    Some(all) => format!("value must be one of {}", all.join(", ")),
                }
            }
            (Rule::Format(format), Value::Str(text)) => format!("{} is not valid {}", quote(text), format.name),
            (Rule::Pattern(pattern), Value::Str(text)) => {
                format!("{} does not match pattern {}", quote(text), quote(&self.program.patterns[*pattern].1))
            }
            (&Rule::Bound { bound, side, is_exclusive }, Value::Float(got)) => {
                let keywords =
                    if side == Less { ["minimum", "exclusiveMinimum"] } else { ["maximum", "exclusiveMaximum"] };
                got_and_wanted(keywords[usize::from(is_exclusive)], got, bound.nearest)
            }
            (Rule::MultipleOf(unit), Value::Float(got)) => got_and_wanted("multipleOf", got, unit.nearest),
            (Rule::Size { of, bound, side }, value) => {
                let (unit, got) = match (of, value) {
                    (Measure::Items, Value::List(list)) => ("Items", list.len()),
                    (Measure::Properties, Value::Map(map)) => ("Properties", map.dict.len()),
                    _ => ("Length", String::from_utf8_lossy(value.as_str().unwrap_or_default()).chars().count()),
                };
                got_and_wanted(&[if *side == Less { "min" } else { "max" }, unit].concat(), got as f64, *bound as f64)
            }
            (Rule::UniqueItems, Value::List(list)) => {
                let (first, second) = data::find_duplicate(heap, list)?.unwrap_or_default();
                format!("items at {first} and {second} are equal")
            }
            (Rule::Required { names, when }, Value::Map(map)) => {
                let missing: Vec<_> =
                    names.iter().filter(|name| !map.dict.contains(&name[..])).map(|it| quote(it)).collect();
                match (when, missing.len(), missing.join(", ")) {
                    (Some(when), _, names) => format!("properties {names} required, if {} exists", quote(when)),
                    (None, 1, name) => format!("missing property {name}"),
                    (None, _, names) => format!("missing properties {names}"),
                }
            }
            (Rule::Not(_), _) => "'not' failed".into(),
            (Rule::UnevaluatedItems(_) | Rule::UnevaluatedProperties(_), _) => "false schema".into(),
            _ => GROUP.into(),
        })
    }
}

/// The order in which Helm applies the rules of one schema.
fn rank(rule: &Rule) -> u8 {
    match rule {
        Rule::OneOfValues(_) => 0,
        Rule::Format(_) => 1,
        Rule::Also(_) | Rule::Shape(..) => 2,
        Rule::Size { .. } | Rule::Bound { .. } => 3,
        Rule::Required { when: None, .. } | Rule::UniqueItems | Rule::Pattern(_) | Rule::MultipleOf(_) => 4,
        Rule::Properties(_) | Rule::Items { .. } => 5,
        Rule::PropertyNames(_) | Rule::Contains { .. } => 6,
        Rule::Dependent { .. } | Rule::Required { .. } | Rule::DynamicRef { .. } | Rule::RecursiveRef(_) => 7,
        Rule::Not(_) => 8,
        Rule::PartOfAll(_) => 9,
        Rule::AnyOf(_) => 10,
        Rule::OneOf(_) => 11,
        Rule::If { .. } => 12,
        Rule::UnevaluatedItems(_) | Rule::UnevaluatedProperties(_) => 13,
    }
}

/// As Go quotes it, but in single quotes.
fn quote(text: &[u8]) -> String {
    let text = quoted(text);
    format!("'{}'", text[1..text.len() - 1].replace("\\\"", "\"").replace('\'', "\\'"))
}

/// With commas between thousands.
fn number(number: f64) -> String {
    let mut text = number.to_string();
    let (first, mut at) = (usize::from(text.starts_with('-')), text.find('.').unwrap_or(text.len()));
    while at > first + 3 {
        at -= 3;
        text.insert(at, ',');
    }
    text
}
