//! A GL call in a captured application.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Place;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// GL's name for it, such as `glDispatchCompute`.
    pub function: String,
    pub caller: Caller,
    /// What it does to the finding's subject, in a few words that are drawn beside it.
    pub label: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Caller {
    Source(Place),
    /// All that is known without debug information. With no symbol, `symbol` is an address.
    Binary {
        module: PathBuf,
        symbol: String,
    },
}

impl Call {
    pub fn place(&self) -> Option<&Place> {
        match &self.caller {
            Caller::Source(place) => Some(place),
            Caller::Binary { .. } => None,
        }
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let function = &self.function;
        match &self.caller {
            Caller::Source(place) => write!(f, "{function} at {place}"),
            Caller::Binary { module, symbol } => {
                write!(f, "{function} from {symbol} in {}", module.display())
            }
        }
    }
}
