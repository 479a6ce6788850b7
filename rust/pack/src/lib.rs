//! Reads an Iris or OptiFine shader pack and compiles it to a backend-independent [`FramePlan`].
//!
//! ```
//! use gdiris_pack::{Pack, Request};
//!
//! let shader = "#define GAIN 1.0 // [1.0 2.0]\nvoid main() { gl_FragColor = vec4(GAIN); }";
//! let pack = Pack::from_files("example", [("shaders/final.fsh".into(), shader.into())])?;
//! let plan = pack.plan(&Request { options: "GAIN=2.0".parse::<gdiris_pack::Choices>()?.0, ..Request::default() })?;
//! assert!(!plan.changes_nothing());
//! # Ok::<(), gdiris_pack::Diagnostic>(())
//! ```

mod built_in;
mod consts;
mod diagnostic;
mod environment;
mod files;
mod format;
mod id_maps;
pub mod limits;
mod names;
pub mod options;
mod pack;
pub mod plan;
mod planner;
mod preprocess;
mod programs;
mod properties;
mod remedy;
mod request;
mod source;
mod spelling;
mod stage;
mod textures;
mod value;

pub use diagnostic::{Diagnostic, Location, Severity};
pub use environment::{FEATURES, find_constant};
pub use format::{Format, NumberClass};
pub use options::{Choices, Labels, Options};
pub use pack::Pack;
pub use plan::FramePlan;
pub use request::Request;
pub use source::Source;
pub use spelling::find_similar_name;
pub use value::{Scalar, Value, ValueType};

type Result<T, E = Diagnostic> = std::result::Result<T, E>;
