//! The one list of engines.

use std::fmt;
use std::str::FromStr;

use super::traits::{AnyEngine, Description, Setup};
use super::{bfs, direct, index, meet, sweep};
use crate::error::{Error, Result};

/// Declares [`Engine`], and ties each of its variants to a name and a [`Description`].
macro_rules! engines {
    ($($(#[$doc:meta])* $variant:ident = $name:literal => $description:path,)*) => {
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

            /// `Auto` has none of its own.
            fn description(self) -> Option<Description> {
                match self {
                    Self::Auto => None,
                    $(Self::$variant => Some($description),)*
                }
            }
        }
    };
}

engines! {
    /// One searched table for each distinct source (or target, if far fewer). Serves any rule.
    Bfs = "bfs" => bfs::BFS,
    /// One table for each distinct source, filled by vector passes. Serves the classic moves.
    Sweep = "sweep" => sweep::SWEEP,
    /// No table, on any board. Serves offsets with moves that all multiply or all divide.
    Direct = "direct" => direct::DIRECT,
    /// A search from both ends of each query, which touches only the cells it needs. Serves any rule.
    Meet = "meet" => meet::MEET,
    /// An index of all pairs, built once. Serves any rule under which a few cells cut the board apart.
    Index = "index" => index::INDEX,
}

impl Engine {
    /// The rules that it serves, in words.
    pub(crate) fn serves(self) -> &'static str {
        self.description().map_or("any rule", |description| description.serves)
    }

    /// Whether it has code of its own for each instruction set.
    #[doc(hidden)]
    pub fn has_vector_code(self) -> bool {
        self.description().is_some_and(|description| description.has_vector_code)
    }

    /// Sets the engine up, unless it does not serve the rule.
    pub(crate) fn set_up(self, setup: &Setup) -> Result<Option<AnyEngine>> {
        self.description().map_or(Ok(None), |description| (description.new)(setup))
    }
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
