//! Finds fragment inputs that the previous stage does not write.
//!
//! The analysis compares names and ignores scopes. It is conservative: it may miss such an input.

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::declaration::Declaration;
use super::top_level::TopLevelItems;
use crate::preprocess::{Preprocessed, Token};
use crate::{Diagnostic, Location};

/// Each fixed-function fragment input, with the output that provides it.
const BUILT_IN_VARYINGS: [(&str, &str); 2] = [("gl_Color", "gl_FrontColor"), ("gl_TexCoord", "gl_TexCoord")];

struct Input {
    name: SmolStr,
    /// The name of the matching output. For an interface block it is the block name.
    output_name: SmolStr,
    location: Location,
}

/// The inputs that a stage reads if it is a fragment stage, and the outputs that it may write if it is not.
pub(crate) struct Varyings {
    inputs: Vec<Input>,
    output_names: FxHashSet<SmolStr>,
}

impl Varyings {
    pub(super) fn new(top_level: &TopLevelItems, stage: &Preprocessed) -> Self {
        let mut varyings = Self { inputs: Vec::new(), output_names: FxHashSet::default() };
        let local_names = collect_local_names(top_level);
        for tokens in top_level.declarations() {
            let declaration = Declaration::new(tokens);
            let [is_input, is_output] = ["in", "out"].map(|qualifier| {
                declaration.has_qualifier(qualifier) || declaration.has_qualifier("varying")
            });
            if !is_input && !is_output {
                continue;
            }
            let block_name = declaration.find_block_name();
            let names: Vec<_> = match block_name {
                Some(_) => declaration.find_block_names().collect(),
                None => declaration.parse_variables().into_iter().flat_map(|(_, names)| names).collect(),
            };
            // An input with a location may match an output of another name.
            let is_matched_by_name = !tokens.iter().any(|token| token.is("location"));
            for name in names.into_iter().filter(|name| top_level.is_referenced(&name.text)) {
                let output_name = block_name.unwrap_or(name).text.clone();
                if is_output {
                    varyings.output_names.extend([name.text.clone(), output_name.clone()]);
                }
                if is_input && is_matched_by_name && !local_names.contains(name.text.as_str()) {
                    varyings.inputs.push(Input {
                        name: name.text.clone(),
                        output_name,
                        location: stage.locate(name),
                    });
                }
            }
        }
        for (input_name, output_name) in BUILT_IN_VARYINGS {
            if top_level.is_referenced(output_name) {
                varyings.output_names.insert(output_name.into());
            }
            if top_level.is_referenced(input_name)
                && let Some(token) = top_level.reachable_code().flatten().find(|token| token.is(input_name))
            {
                let location = stage.locate(token);
                varyings.inputs.push(Input {
                    name: input_name.into(),
                    output_name: output_name.into(),
                    location,
                });
            }
        }
        varyings
    }

    /// Returns a warning for each input that `previous`, the stage in `previous_file`, does not write.
    pub fn check_inputs(&self, previous: &Self, previous_file: &str) -> Vec<Diagnostic> {
        let is_unwritten = |input: &&Input| {
            !previous.output_names.contains(&input.output_name)
                && !previous.output_names.contains(&input.name)
        };
        let create_warning = |Input { name, location, .. }: &Input| {
            let message =
                format!("the fragment input {name} reads zero, because {previous_file} does not write it");
            Diagnostic::warning(message).at(location.clone())
        };
        self.inputs.iter().filter(is_unwritten).map(create_warning).collect()
    }
}

/// Returns the names that reachable functions declare as parameters or variables, which may hide an input.
fn collect_local_names<'a>(top_level: &TopLevelItems<'a>) -> FxHashSet<&'a str> {
    let functions = top_level.reachable_code().filter(|code| code.last().is_some_and(|token| token.is("}")));
    let is_type =
        |token: &Token| token.is_word() && !["return", "else", "case", "do"].contains(&&*token.text);
    let mut names = FxHashSet::default();
    for [ty, name] in functions.flat_map(<[Token]>::array_windows) {
        if is_type(ty) && name.is_word() {
            names.insert(name.text.as_str());
        }
    }
    names
}
