//! What counts as a Secret and as its data. `--hide-secret`, diffs and the preview all ask here.

use serde_json::Value as Json;

use crate::path::Step;

/// kubectl keeps a whole copy of the object in this annotation.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
const DATA_FIELDS: [&str; 2] = ["data", "stringData"];
const OPEN_FIELDS: [&str; 5] = ["apiVersion", "kind", "metadata", "type", "immutable"];
/// A list or a copy that is nested deeper is not read, and counts as secret.
const DEEPEST_NESTING: usize = 16;

/// A map or a scalar that is secret.
pub struct SecretPlace<'j> {
    pub path: Vec<Step<'j>>,
    pub data: &'j Json,
}

/// Whether a document is a Secret, even an empty one, or holds one among its items or in kubectl's copy of it.
pub fn holds_secret(document: &Json) -> bool {
    SecretSearch::default().object(document, Type::default())
}

/// The maps and scalars of a document that are secret.
pub fn secret_data(document: &Json) -> Vec<&Json> {
    secret_places(document, Type::default()).into_iter().map(|place| place.data).collect()
}

/// As [`secret_data`], with the path to each. `implied` is the document's type if it names none.
pub fn secret_places<'j>(document: &'j Json, implied: Type<'j>) -> Vec<SecretPlace<'j>> {
    let mut search = SecretSearch::default();
    search.object(document, implied);
    search.found
}

#[derive(Clone, Copy, Default)]
pub struct Type<'j> {
    pub api_version: &'j str,
    pub kind: &'j str,
}

impl<'j> Type<'j> {
    /// What an object says that it is, and `self` where it says nothing.
    pub fn overridden_by(self, object: &'j Json) -> Self {
        let named = |field: &str| object[field].as_str().filter(|text| !text.is_empty());
        Self { api_version: named("apiVersion").unwrap_or(self.api_version), kind: named("kind").unwrap_or(self.kind) }
    }

    /// The items of a typed list, such as a SecretList, need not say what they are.
    pub fn of_items(self) -> Self {
        Self { kind: self.kind.strip_suffix("List").unwrap_or(self.kind), ..self }
    }

    /// A field that a Secret does not have is data that is misnamed, or indented too little.
    fn is_data_field(self, field: &str) -> bool {
        let is_custom_resource = charthouse_model::abridged(self.api_version).contains('/');
        if is_custom_resource { DATA_FIELDS.contains(&field) } else { !OPEN_FIELDS.contains(&field) }
    }
}

#[derive(Default)]
struct SecretSearch<'j> {
    path: Vec<Step<'j>>,
    nesting: usize,
    found: Vec<SecretPlace<'j>>,
}

impl<'j> SecretSearch<'j> {
    /// Notes the object's secret places, and says whether it holds a Secret.
    fn object(&mut self, object: &'j Json, implied: Type<'j>) -> bool {
        let own = implied.overridden_by(object);
        let is_secret = matches!(own.kind, "Secret" | "SecretList");
        let fields = object.as_object().filter(|_| self.nesting < DEEPEST_NESTING);
        let Some(fields) = fields else {
            let is_secret = is_secret || object.is_object();
            if is_secret {
                self.note(&[], object);
            }
            return is_secret;
        };
        let mut holds_secret = is_secret;
        for (field, value) in fields {
            match value {
                // Kubernetes' clients take any object with items for a list.
                Json::Array(items) if field == "items" => holds_secret |= self.items(items, own.of_items()),
                _ if is_secret && own.is_data_field(field) => self.note(&[field], value),
                _ => {}
            }
        }
        let metadata = &object["metadata"];
        if is_secret {
            // Data that is indented too far lands here.
            DATA_FIELDS.into_iter().for_each(|field| self.note(&["metadata", field], &metadata[field]));
        }
        let copy = &metadata["annotations"][LAST_APPLIED];
        holds_secret = holds_secret || self.is_copy_of_secret(copy);
        if holds_secret {
            self.note(&["metadata", "annotations", LAST_APPLIED], copy);
        }
        holds_secret
    }

    fn items(&mut self, items: &'j [Json], implied: Type<'j>) -> bool {
        let mut holds_secret = false;
        self.nesting += 1;
        for (index, item) in items.iter().enumerate() {
            self.path.extend([Step::Key("items"), Step::Index(index)]);
            holds_secret |= self.object(item, implied);
            self.path.truncate(self.path.len() - 2);
        }
        self.nesting -= 1;
        holds_secret
    }

    fn is_copy_of_secret(&self, copy: &Json) -> bool {
        let holds_secret = |copy: &Json| {
            let mut search = SecretSearch { nesting: self.nesting + 1, ..SecretSearch::default() };
            search.object(copy, Type::default())
        };
        match copy {
            Json::String(text) => match serde_json::from_slice(text.as_bytes()) {
                Ok(copy) => holds_secret(&copy),
                // A copy that is not JSON is hidden if it so much as names the kind.
                Err(_) => text.contains("Secret"),
            },
            _ => holds_secret(copy),
        }
    }

    fn note(&mut self, keys: &[&'j str], data: &'j Json) {
        if !data.is_null() {
            let path = self.path.iter().copied().chain(keys.iter().copied().map(Step::Key)).collect();
            self.found.push(SecretPlace { path, data });
        }
    }
}
