//! Finds an option whose deactivation lets an unsupported pack run.

use indexmap::IndexSet;

use crate::diagnostic::Warnings;
use crate::files::{File, Files};
use crate::options::PackOption;
use crate::properties::PROPERTIES_FILE;
use crate::{Diagnostic, Options, Request};

/// Each attempt plans and translates the whole pack.
const MAX_ATTEMPT_COUNT: usize = 16;

/// Returns the first option and value with which `can_run` accepts `request`. `error` is why it does not now.
pub(crate) fn find_remedy<'a>(
    files: &Files,
    options: &'a Options,
    request: &Request,
    error: &Diagnostic,
    can_run: impl Fn(&Request) -> bool,
) -> Option<(&'a str, &'a str)> {
    let (choices, _) = options.resolve_choices(request, &mut Warnings::default());
    let changes = rank_options(files, options, error).into_iter().filter_map(|name| {
        let value = find_off_value(options.option(name)?)?;
        if options.value(name, &choices) == Some(value) { None } else { Some((name, value)) }
    });
    changes.take(MAX_ATTEMPT_COUNT).find(|&(name, value)| {
        let mut request = request.clone();
        request.options.insert(name.into(), value.into());
        can_run(&request)
    })
}

fn find_off_value(option: &PackOption) -> Option<&str> {
    option.find_allowed_value("0").or(option.values.first().map(String::as_str))
}

/// Returns the names of all options, the likeliest causes of `error` first: those in the conditionals above its line
/// and above each `#include` that leads to it, and then those in the conditions of `shaders.properties`.
fn rank_options<'a>(files: &Files, options: &'a Options, error: &Diagnostic) -> IndexSet<&'a str> {
    let mut names = IndexSet::new();
    let mut add_conditions = |file: &File, line_count: usize| {
        let text = file.text().unwrap_or_default();
        let lines: Vec<_> = text.lines().take(line_count).collect();
        let is_condition = |line: &&str| {
            ["#if", "#elif", "program."].iter().any(|start| line.trim_start().starts_with(start))
        };
        for line in lines.into_iter().rev().filter(is_condition) {
            let words = line.split(|character: char| !character.is_ascii_alphanumeric() && character != '_');
            names.extend(words.filter_map(|word| options.option(word)).map(|option| option.name.as_str()));
        }
    };
    for location in std::iter::successors(error.location.as_ref(), |inner| inner.included_from.as_deref()) {
        if let Some(file) = files.iter().find(|file| file.path == location.file) {
            add_conditions(file, location.line as usize);
        }
    }
    if let Some(file) = files.get(PROPERTIES_FILE) {
        add_conditions(file, usize::MAX);
    }
    names.extend(options.options.iter().map(|option| option.name.as_str()));
    names
}
