//! The subcommands.

mod build;
mod check_scripts;
mod fixtures;
mod fuzz;
mod integration_tests;
mod package;
mod piglit;
mod reference;
mod run;
mod test;

pub use build::build_addon;
pub use check_scripts::check_scripts;
pub use fixtures::run_fixtures;
pub use fuzz::run_fuzzer;
pub use integration_tests::{launch_export, run_integration_tests};
pub use package::package_addon;
pub use piglit::run_piglit;
pub use reference::{run_reference, run_with_graphics, run_with_reference};
pub use run::run_demo;
pub use test::run_all_checks;
