//! A struct's description with its children's, for constant code.
//!
//! Constants that name each other are a cycle to rustc, so the tree is indexed by a depth that is a type: a child is
//! described at the depth before, and at zero not at all.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::marker::PhantomData;
use std::sync::Arc;

use crate::convert::probe::Probe;
use crate::convert::{Block, Entity};
use crate::schema::table::Struct;
use crate::value::sensitive::Sensitive;

/// A struct and the struct that each of its fields holds, or an enum and its variants.
#[derive(Clone, Copy)]
pub struct StructTree {
    /// The struct.
    pub table: &'static Struct,
    /// By the index of the field or of the variant.
    pub children: &'static [Option<&'static StructTree>],
}

/// A derived type, with its children described at depth `D`.
pub trait Describe<D> {
    /// Its tree; a `Newtype` has that of what it wraps, if any.
    const TREE: Option<&'static StructTree>;
}

/// A type that stands for a tree, or for none.
pub trait Described {
    /// The tree.
    const TREE: Option<&'static StructTree>;
}

/// Stands for the tree of `T` with its children at depth `D`.
pub struct At<T, D>(PhantomData<(T, D)>);

impl<T: Describe<D>, D> Described for At<T, D> {
    const TREE: Option<&'static StructTree> = T::TREE;
}

impl Described for () {
    const TREE: Option<&'static StructTree> = None;
}

/// A derived struct, or a container of one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither an entity nor a block",
    note = "derive `xcl::Entity` or `xcl::Block` for it"
)]
pub trait Holds {
    /// What stands for that struct's tree.
    type StructTree<D: Depth>: Described;
}

macro_rules! containers {
    ($($ty:ty $([$($parameters:tt)*])?),* $(,)?) => {$(
        impl<T: Holds $(, $($parameters)*)?> Holds for $ty {
            type StructTree<D: Depth> = T::StructTree<D>;
        }
    )*};
}
containers! {
    Option<T>, Box<T>, Arc<T>, Sensitive<T>, Vec<T>, VecDeque<T>, [T; N][const N: usize],
    BTreeSet<T>, HashSet<T, S>[S], BTreeMap<K, T>[K], HashMap<K, T, S>[K, S],
}
#[cfg(feature = "indexmap")]
containers!(indexmap::IndexSet < T, S > [S], indexmap::IndexMap < K, T, S > [K, S]);

/// A number as a type: `()` is zero, and `(D,)` one more than `D`.
pub trait Depth {
    /// What stands for a type's tree at this depth.
    type Of<T: Holds>: Described;
}

impl Depth for () {
    type Of<T: Holds> = ();
}

impl<D: Depth> Depth for (D,) {
    type Of<T: Holds> = T::StructTree<D>;
}

type PlusFour<D> = ((((D,),),),);

/// The depth that configuration is checked to: ten blocks, and room for objects and `flatten`.
type Deepest = PlusFour<PlusFour<PlusFour<PlusFour<PlusFour<PlusFour<()>>>>>>;

/// The answer of a [`Probe`] for a type that holds no derived struct.
pub trait NoTree {
    /// There is none.
    const TREE: Option<&'static StructTree> = None;
}

impl<T> NoTree for Probe<T> {}

impl<T: Holds, D: Depth> Probe<(T, D)> {
    /// The tree of the struct that `T` holds.
    pub const TREE: Option<&'static StructTree> = <D::Of<T>>::TREE;
}

/// The tree of a type that `check_config!` is given a name for.
pub const fn entity_tree<T: Entity + Holds>() -> Option<&'static StructTree> {
    Probe::<(T, Deepest)>::TREE
}

/// The tree of the one type that `check_config!` checks a simple file against.
pub const fn block_tree<T: Block + Holds>() -> Option<&'static StructTree> {
    Probe::<(T, Deepest)>::TREE
}

/// The tree of the type that `check_config!` is given as `settings`: a block, or an entity type of that name.
pub const fn settings_tree<T: Holds>() -> Option<&'static StructTree> {
    Probe::<(T, Deepest)>::TREE
}
