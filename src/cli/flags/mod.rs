//! Groups of flags that several commands share.
//!
//! A flag that is not given falls back on `glassay.toml`, so most methods here take the `Config`.
//! The comments on the fields are the text of `--help`.

mod checks;
mod driver;
mod numbers;
mod reports;
mod shader;
mod suite;

pub use checks::{CheckFlags, flags_for};
pub use driver::DriverFlags;
pub use numbers::coordinates;
pub use reports::ReportFlags;
pub use shader::{BareFlags, ShaderFlags};
pub use suite::{SuiteFlags, find_cases};
