/// Who asks, and where the records are.
#[derive(Clone, Copy, Default)]
pub struct Scope<'r> {
    pub storage_namespace: Option<&'r str>,
    pub as_user: Option<&'r str>,
    pub as_groups: &'r [String],
}

/// A request about releases.
pub trait Scoped {
    fn scope(&self) -> Scope<'_>;
}

macro_rules! scoped {
    ($name:ident) => {
        impl super::Scoped for $name {
            fn scope(&self) -> super::Scope<'_> {
                super::Scope {
                    storage_namespace: self.storage_namespace.as_deref(),
                    as_user: self.as_user.as_deref(),
                    as_groups: &self.as_groups,
                }
            }
        }
    };
}

pub(super) use scoped;
