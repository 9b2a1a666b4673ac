//! Keeps one copy of each formula for the life of the process, so that a move can be `Copy`.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::{Mutex, PoisonError};

use super::affine::Affine;
use super::tree::Tree;

static FORMULAS: Mutex<BTreeMap<&str, &Interned>> = Mutex::new(BTreeMap::new());

/// A reduced formula, identified by its canonical text.
pub struct Interned {
    pub text: String,
    pub tree: Tree,
    pub affine: Option<Affine>,
}

/// Returns the stored copy of a reduced tree, and first stores it if it is new.
pub fn intern(tree: Tree, affine: Option<Affine>) -> &'static Interned {
    let text = tree.to_string();
    // A panic elsewhere cannot leave the map half changed.
    let mut formulas = FORMULAS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = formulas.get(text.as_str()) {
        return known;
    }
    let interned: &Interned = Box::leak(Box::new(Interned { text, tree, affine }));
    formulas.insert(&interned.text, interned);
    interned
}

impl PartialEq for Interned {
    fn eq(&self, other: &Self) -> bool {
        // There is one copy of each text.
        std::ptr::eq(self, other)
    }
}

impl Eq for Interned {}

impl PartialOrd for Interned {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Interned {
    fn cmp(&self, other: &Self) -> Ordering {
        self.text.cmp(&other.text)
    }
}

impl Hash for Interned {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}
