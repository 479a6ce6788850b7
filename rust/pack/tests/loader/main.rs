//! Integration tests of the loader's public interface.

mod corpus;
mod diagnostics;
mod files;
mod frame;
mod geometry;
mod ids;
mod instances;
mod limits;
mod options;
mod preprocessor;
mod properties;
mod support;
mod textures;
