//! The engines: different ways to the same answers. Nothing here does I/O or starts a thread.
//!
//! Each engine is a folder that implements [`Backend`], and one line in the list below. The planner,
//! the command's flags, `verify`, `bench` and the tests all read that list.

mod backend;
mod bfs;
mod builder;
mod direct;
mod meet;
mod meter;
mod sweep;

use std::fmt;
use std::str::FromStr;

pub use backend::{Backend, Cost, QueryCost, Remaining, Setup, TableCost, Trace, Worker};
pub use meter::{Halt, Meter, Stopped};

use crate::error::{Error, Result};

/// Declares [`Engine`], and ties each of its variants to a name and a [`Backend`].
macro_rules! engines {
    ($($(#[$doc:meta])* $variant:ident = $name:literal => $backend:ty,)*) => {
        /// The way in which answers are computed. All give the same answers.
        ///
        /// ```
        /// use hideseek::Engine;
        ///
        /// assert_eq!("bfs".parse::<Engine>()?, Engine::Bfs);
        /// assert_eq!(Engine::default().to_string(), "auto");
        /// # Ok::<(), hideseek::Error>(())
        /// ```
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Engine {
            /// The cheapest engine for the rule and the batch.
            #[default]
            Auto,
            $($(#[$doc])* $variant,)*
        }

        impl Engine {
            /// Every engine that [`Engine::Auto`] chooses among.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name that it is shown and parsed as.
            pub fn name(self) -> &'static str {
                match self {
                    Self::Auto => "auto",
                    $(Self::$variant => $name,)*
                }
            }

            /// The rules that it serves, in words.
            pub(crate) fn serves(self) -> &'static str {
                match self {
                    Self::Auto => "any rule",
                    $(Self::$variant => <$backend>::serves(),)*
                }
            }

            /// Whether it has code of its own for each instruction set.
            #[doc(hidden)]
            pub fn has_vector_code(self) -> bool {
                match self {
                    Self::Auto => false,
                    $(Self::$variant => <$backend>::has_vector_code(),)*
                }
            }

            /// Its backend, unless it does not serve the rule. `Auto` has none of its own.
            pub(crate) fn backend(self, setup: &Setup) -> Result<Option<Box<dyn Backend>>> {
                Ok(match self {
                    Self::Auto => None,
                    $(Self::$variant => <$backend>::new(setup)?.map(|new| Box::new(new) as _),)*
                })
            }
        }
    };
}

engines! {
    /// One searched table for each distinct source (or target, if far fewer). Serves any rule.
    Bfs = "bfs" => bfs::Bfs,
    /// One table for each distinct source, filled by vector passes. Serves the classic moves.
    Sweep = "sweep" => sweep::Sweep,
    /// No table, on any board. Serves offsets with moves that all multiply or all divide.
    Direct = "direct" => direct::Direct,
    /// A search from both ends of each query, which touches only the cells it needs. Serves any rule.
    Meet = "meet" => meet::Meet,
}

impl fmt::Display for Engine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let choices = || [Self::Auto].iter().chain(Self::ALL).copied();
        choices().find(|engine| engine.name() == name).ok_or_else(|| {
            let names: Vec<_> = choices().map(Self::name).collect();
            Error::Usage(format!("the engines are {}", names.join(", ")))
        })
    }
}
