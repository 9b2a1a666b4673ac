//! Takes a rule through the steps of building its index, within the memory.

use super::ancestry::Ancestry;
use super::encoding::Encoding;
use super::labels::{Labeller, Unlabelled};
use super::ordering::{Graph, Limits, Unfinished, eliminate};
use super::probe::estimate_build_ns;
use super::query::{Index, LabelBytes};
use super::rows::{NarrowRows, WideRows};
use super::shortcuts::{self, Shortcut};
use super::tree::Tree;
use crate::buffer::{Buffer, BufferPool};
use crate::engine::adjacency::{Adjacency, FormulaOverflow};
use crate::engine::table_engine::MAX_TABLE_CELLS;
use crate::engine::traits::{AnyEngine, Description, Setup};
use crate::error::{Error, Remedy, Result};
use crate::game::{Counting, Op, Rule};
use crate::observer::Observer;
use crate::tuning::INDEX_NS_PER_WORK;

pub const INDEX: Description = Description { serves: "any rule", has_vector_code: true, new };

/// The memory for each cell while the cells are ordered, beside its moves and its bag.
const ORDERING_BYTES_PER_CELL: u64 = 120;

/// Likewise for each move of a cell: its successor, and an entry in two lists that may be half empty.
const ORDERING_BYTES_PER_MOVE: u64 = 20;

/// Each entry of a bag has its shortcut, and is listed by cell and by place.
const BYTES_PER_BAG_ENTRY: u64 = size_of::<Shortcut>() as u64 + 12;

/// The memory of the tree for each cell, with the flag for an avoided one.
const TREE_BYTES_PER_CELL: u64 = 24;

/// On a larger board, a rule that the probe turns down would take far more than the full effort.
const MAX_UNPROBED_CELLS: u64 = 1 << 14;

/// Ordering takes about this share of the time of a build.
const ORDERING_SHARE: f64 = 0.5;

/// The work for each cell of an index that is quick to build. `+1,-1,*2,/2` needs 40, and
/// `+1,-1,+2,-2,*2` needs 300.
const QUICK_WORK_PER_CELL: u64 = 500;

/// The work beyond which an index would be too large to be of use. The constant part lets a small
/// board have one even if every cell comes to neighbour every other.
const MAX_WORK_PER_CELL: u64 = 6000;
const MAX_CONSTANT_WORK: u64 = 50_000_000;

/// The longest that a build may take and still count as quick.
pub fn quick_build_ns(rule: &Rule) -> f64 {
    QUICK_WORK_PER_CELL as f64 * rule.board().cells() as f64 * INDEX_NS_PER_WORK
}

/// Why there is no index.
pub enum Refusal {
    /// No few cells cut the board apart.
    NotSmall,
    /// It needs at least so many bytes.
    Memory(u64),
    Failed(Error),
}

fn new(setup: &Setup) -> Result<Option<AnyEngine>> {
    let needed = ordering_bytes(&setup.rule);
    if needed > setup.table_bytes || setup.rule.board().cells() > MAX_TABLE_CELLS {
        let what = format!("at the very least, the index of {}", setup.rule.brief());
        return Err(Error::memory(what, needed, setup.table_bytes, Remedy::RaiseMemoryOrLowerMax));
    }
    Ok(Some(AnyEngine::Index))
}

fn ordering_bytes(rule: &Rule) -> u64 {
    let per_cell = ORDERING_BYTES_PER_CELL + ORDERING_BYTES_PER_MOVE * rule.moves().len() as u64;
    rule.board().cells().saturating_mul(per_cell)
}

/// Builds the index within `max_bytes`, on the current rayon pool. It gives up as soon as it can
/// tell that ordering the cells would take over `max_ns`.
pub fn build(
    setup: &Setup,
    max_ns: f64,
    max_bytes: u64,
    observer: &dyn Observer,
) -> Result<Index, Refusal> {
    let rule = &setup.rule;
    let (successors, tree) = order_cells(rule, max_ns, max_bytes, observer)?;
    let ancestry = Ancestry::new(&tree.places, tree.depths.clone()).ok_or(Refusal::NotSmall)?;
    let cells = rule.board().cells();
    let bytes_beside_labels = cells * (TREE_BYTES_PER_CELL + Ancestry::BYTES_PER_CELL)
        + cells * (size_of::<u32>() * rule.moves().len()) as u64
        + tree.bags.len() as u64 * BYTES_PER_BAG_ENTRY
        + 2 * WideRows::bytes(tree.height()) * rayon::current_num_threads() as u64;
    let mut is_avoided = vec![false; cells as usize];
    for position in rule.board().avoided().iter() {
        is_avoided[tree.places[(position - rule.board().min()) as usize] as usize] = true;
    }

    // The narrowest form is tried first, and the first label that it cannot hold ends the try. Exact
    // counts serve any modulus, unless they overflow.
    let mut counting = Counting::Exact;
    let mut shortcuts = shortcuts::find(&tree, rule, &successors, counting);
    let is_symmetric = shortcuts.iter().all(|shortcut| shortcut.up == shortcut.down);
    let mut encoding =
        Encoding { steps_bytes: 1, ways_bytes: 1, is_symmetric, has_overflowed: false };
    let mut is_narrow = rule.cost_bound() < NarrowRows::NO_ROUTE as u64;
    loop {
        let size = encoding.total_bytes(ancestry.entries());
        if bytes_beside_labels + size > max_bytes {
            return Err(Refusal::Memory(bytes_beside_labels + size));
        }
        let mut bytes: Buffer<u8> =
            BufferPool::default().take(size as usize).map_err(Refusal::Failed)?;
        let labeller = Labeller {
            tree: &tree,
            ancestry: &ancestry,
            shortcuts: &shortcuts,
            is_avoided: &is_avoided,
            counting,
            encoding,
            simd: setup.simd,
        };
        let report =
            |share| observer.building_index(ORDERING_SHARE + (1.0 - ORDERING_SHARE) * share);
        let outcome = match is_narrow {
            true => labeller.write_all::<NarrowRows>(&mut bytes, observer, report),
            false => labeller.write_all::<WideRows>(&mut bytes, observer, report),
        };
        match outcome {
            Ok(()) => {
                return Ok(Index::new(rule.board(), ancestry, encoding, Box::new(Labels(bytes))));
            }
            Err(Unlabelled::Cancelled) => return Err(Refusal::Failed(Error::Cancelled)),
            Err(Unlabelled::Inexact) => is_narrow = false,
            Err(Unlabelled::TooNarrow(wider))
                if wider.has_overflowed && setup.counting != counting =>
            {
                counting = setup.counting;
                shortcuts.clear();
                shortcuts.shrink_to_fit();
                shortcuts = shortcuts::find(&tree, rule, &successors, counting);
                // Counts that had both overflowed may differ now.
                encoding.is_symmetric =
                    shortcuts.iter().all(|shortcut| shortcut.up == shortcut.down);
            }
            Err(Unlabelled::TooNarrow(wider)) => encoding = wider,
        }
    }
}

/// A rough size of the index, if it is quick to build within `max_bytes`.
#[cfg(feature = "files")]
pub fn estimate_bytes(rule: &Rule, max_bytes: u64) -> Option<u64> {
    const TYPICAL_ENTRY_BYTES: u64 = 4;
    if ordering_bytes(rule) > max_bytes {
        return None;
    }
    let max_ns = quick_build_ns(rule);
    estimate_build_ns(rule).filter(|&ns| ns < max_ns)?;
    let (_, tree) = order_cells(rule, max_ns, max_bytes, &()).ok()?;
    Some(tree.depths.iter().map(|&depth| (u64::from(depth) + 1) * TYPICAL_ENTRY_BYTES).sum())
}

/// The successors of each cell, and the tree of their elimination.
fn order_cells(
    rule: &Rule,
    max_ns: f64,
    max_bytes: u64,
    observer: &dyn Observer,
) -> Result<(Adjacency, Tree), Refusal> {
    let (cells, needed) = (rule.board().cells(), ordering_bytes(rule));
    if needed > max_bytes || cells > MAX_TABLE_CELLS {
        return Err(Refusal::Memory(needed));
    }
    if cells > MAX_UNPROBED_CELLS && estimate_build_ns(rule).is_none() {
        return Err(Refusal::NotSmall);
    }
    let ops: Vec<Op> = rule.moves().iter().map(|step| step.op).collect();
    let successors = Adjacency::successors(&ops, rule.board())
        .map_err(|FormulaOverflow { op, position }| Refusal::Failed(op.overflow_at(position)))?;
    let mut graph = Graph::new(cells as usize);
    for cell in 0..cells as u32 {
        for &next in successors.of(cell as usize) {
            graph.join(cell, next);
        }
    }
    let bag_entries = ((max_bytes - needed) / BYTES_PER_BAG_ENTRY).try_into().unwrap_or(usize::MAX);
    let max_work = MAX_WORK_PER_CELL * cells + MAX_CONSTANT_WORK;
    let limits = Limits { work: max_work.min((max_ns / INDEX_NS_PER_WORK) as u64), bag_entries };
    let report = |share| observer.building_index(ORDERING_SHARE * share);
    let elimination = eliminate(graph, limits, observer, report).map_err(|stop| match stop {
        Unfinished::TooMuchWork => Refusal::NotSmall,
        Unfinished::TooManyEntries(entries) => {
            Refusal::Memory(needed + entries * BYTES_PER_BAG_ENTRY)
        }
        Unfinished::Cancelled => Refusal::Failed(Error::Cancelled),
    })?;
    Ok((successors, Tree::new(&elimination).ok_or(Refusal::NotSmall)?))
}

/// Labels in memory, which need no checking.
struct Labels(Buffer<u8>);

impl LabelBytes for Labels {
    fn bytes(&self) -> &[u8] {
        &self.0
    }

    fn check(&self, _: &mut dyn Iterator<Item = usize>) -> Result<()> {
        Ok(())
    }
}
